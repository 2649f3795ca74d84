/// A JSON value that keeps the order, and any repetition, of its keys: signatures depend on both.
package enum JSON: Hashable, Sendable {
    case null
    case bool(Bool)
    /// A number as it was spelled.
    case number(String)
    case string(String)
    case array([JSON])
    case object([Member])

    package struct Member: Hashable, Sendable {
        package var key: String
        package var value: JSON

        package init(_ key: String, _ value: JSON) { (self.key, self.value) = (key, value) }
    }

    package init(_ value: some BinaryInteger) { self = .number(String(value)) }
    package init(_ value: Double) { self = .number(String((value * 1000).rounded() / 1000)) }
    package init(_ values: [String]) { self = .array(values.map(JSON.string)) }

    package subscript(key: String) -> JSON? { members?.last { $0.key == key }?.value }

    package var string: String? { if case .string(let value) = self { value } else { nil } }
    package var int: Int? { if case .number(let value) = self { Int(value) } else { nil } }
    package var array: [JSON]? { if case .array(let value) = self { value } else { nil } }
    package var members: [Member]? { if case .object(let value) = self { value } else { nil } }

    /// This object with the members of another after its own.
    package func adding(_ other: JSON) -> JSON { .object((members ?? []) + (other.members ?? [])) }

    /// The same value with the members of every object in another order.
    package func reordered(_ order: ([Member]) -> [Member]) -> JSON {
        switch self {
        case .array(let items): .array(items.map { $0.reordered(order) })
        case .object(let members): .object(order(members.map { Member($0.key, $0.value.reordered(order)) }))
        default: self
        }
    }
}

extension JSON: ExpressibleByStringInterpolation, ExpressibleByIntegerLiteral, ExpressibleByArrayLiteral,
    ExpressibleByDictionaryLiteral
{
    package init(stringLiteral value: String) { self = .string(value) }
    package init(integerLiteral value: Int) { self.init(value) }
    package init(arrayLiteral elements: JSON...) { self = .array(elements) }

    /// Members whose value is nil are left out.
    package init(dictionaryLiteral elements: (String, JSON?)...) {
        self = .object(elements.compactMap { key, value in value.map { Member(key, $0) } })
    }
}
