/// A map for a handful of keys. It searches in order, which at that size is several times faster than hashing.
@usableFromInline
package struct ShortMap<Key: Equatable, Value>: ExpressibleByDictionaryLiteral {
    /// In the order in which they were added.
    @usableFromInline package internal(set) var entries: [(key: Key, value: Value)]

    @inlinable package init(dictionaryLiteral elements: (Key, Value)...) { entries = elements }

    @inlinable package init(capacity: Int) {
        entries = []
        entries.reserveCapacity(capacity)
    }

    @inlinable package var keys: [Key] { entries.map { $0.key } }

    @inlinable package subscript(key: Key) -> Value? {
        get { position(of: key).map { entries[$0].value } }
        set {
            switch (position(of: key), newValue) {
            case (let index?, let value?): entries[index].value = value
            case (let index?, nil): entries.remove(at: index)
            case (nil, let value?): entries.append((key, value))
            case (nil, nil): break
            }
        }
    }

    @inlinable package func keeping(_ wanted: Key...) -> ShortMap {
        var kept = self
        kept.entries.removeAll { !wanted.contains($0.key) }
        return kept
    }

    @inlinable func position(of key: Key) -> Int? { entries.indices.first { entries[$0].key == key } }
}

extension ShortMap: Sendable where Key: Sendable, Value: Sendable {}

// As in a dictionary, the order does not count.
extension ShortMap: Equatable where Value: Equatable {
    @inlinable package static func == (left: ShortMap, right: ShortMap) -> Bool {
        left.entries.count == right.entries.count && left.entries.allSatisfy { right[$0.key] == $0.value }
    }
}

extension ShortMap: Hashable where Key: Hashable, Value: Hashable {
    @inlinable package func hash(into hasher: inout Hasher) {
        hasher.combine(Dictionary(uniqueKeysWithValues: entries))
    }
}
