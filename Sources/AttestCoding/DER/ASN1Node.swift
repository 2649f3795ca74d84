/// A parsed DER or BER element.
package struct ASN1Node: Sendable {
    package static let maximumDepth = 32
    package static let maximumElements = 4096

    /// The first byte: class, form, and the tag number if it is below 31.
    package let identifier: UInt8
    package let tagNumber: Int
    package let content: ArraySlice<UInt8>
    /// The whole element, head included.
    package let encoded: ArraySlice<UInt8>
    package let children: [ASN1Node]

    package init(parsing bytes: some Collection<UInt8>) throws {
        var (rest, budget) = (Array(bytes)[...], Self.maximumElements)
        self = try Self.read(&rest, depth: 0, budget: &budget)
        guard rest.isEmpty else { throw InputError("\(rest.count) bytes follow the ASN.1 element") }
    }

    private init(
        _ identifier: UInt8, _ tagNumber: Int, content: ArraySlice<UInt8>, encoded: ArraySlice<UInt8>,
        children: [ASN1Node]
    ) {
        (self.identifier, self.tagNumber, self.content, self.encoded, self.children) = (
            identifier, tagNumber, content, encoded, children
        )
    }

    /// The descendant at these child positions.
    package subscript(path: Int...) -> ASN1Node? {
        path.reduce(self) { node, index in
            node.flatMap { $0.children.indices.contains(index) ? $0.children[index] : nil }
        }
    }

    package var isConstructed: Bool { identifier & 0x20 != 0 }

    /// An OCTET STRING's bytes, joined if it was split.
    package var octets: Bytes { isConstructed ? children.flatMap(\.octets) : Array(content) }

    /// An OBJECT IDENTIFIER in dotted form.
    package var oid: String? {
        var (arcs, arc) = ([UInt64](), UInt64(0))
        for byte in content {
            arc = arc << 7 | UInt64(byte & 127)
            if byte < 128 { (arcs, arc) = (arcs + [arc], 0) }
        }
        guard identifier == 6, content.count <= 64, let first = arcs.first else { return nil }
        let top = min(first / 40, 2)
        return ([top, first - top * 40] + arcs.dropFirst()).map(String.init).joined(separator: ".")
    }

    private static func read(_ rest: inout ArraySlice<UInt8>, depth: Int, budget: inout Int) throws -> ASN1Node {
        guard depth < maximumDepth else { throw InputError("the ASN.1 nests more than \(maximumDepth) deep") }
        budget -= 1
        guard budget >= 0 else { throw InputError("the ASN.1 has more than \(maximumElements) elements") }
        let whole = rest
        let identifier = try take(1, from: &rest).reduce(0, |)
        var number = Int(identifier & 31)
        if number == 31 {
            let count = rest.prefix(3).prefix { $0 >= 128 }.count + 1
            number = try take(count, from: &rest).reduce(0) { $0 << 7 | Int($1 & 127) }
        }
        let first = try take(1, from: &rest).bigEndian
        var children: [ASN1Node] = []
        let content: ArraySlice<UInt8>
        if first == 0x80, identifier & 0x20 != 0 {
            let start = rest.startIndex
            while !rest.starts(with: [0, 0]) { children.append(try read(&rest, depth: depth + 1, budget: &budget)) }
            content = whole[start..<rest.startIndex]
            rest = rest.dropFirst(2)
        } else {
            guard first != 0x80, first <= 0x88 else { throw InputError("an ASN.1 length is malformed") }
            let length = first < 0x80 ? first : try take(Int(first - 0x80), from: &rest).bigEndian
            content = try take(Int(clamping: length), from: &rest)
            var inner = content
            while identifier & 0x20 != 0, !inner.isEmpty {
                children.append(try read(&inner, depth: depth + 1, budget: &budget))
            }
        }
        return ASN1Node(identifier, number, content: content, encoded: whole[..<rest.startIndex], children: children)
    }

    private static func take(_ count: Int, from rest: inout ArraySlice<UInt8>) throws -> ArraySlice<UInt8> {
        guard count <= rest.count else {
            throw InputError("the ASN.1 is truncated, or declares a length that it does not have")
        }
        defer { rest = rest.dropFirst(count) }
        return rest.prefix(count)
    }
}
