import AttestCoding
import CYAML

/// Reads the first document of a YAML file as JSON, with libyaml. Plain scalars follow the core schema of YAML 1.2.
final class YAMLReader {
    private struct Node {
        let json: JSON
        /// Its bytes and values, and its levels, with all aliases written out.
        var size = 1
        var height = 1
    }

    /// How much the aliases of a document may stand for, all together. A few lines of them can stand for terabytes.
    private static let aliasLimit = 64 << 20

    /// libyaml keeps a pointer to it.
    private let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
    private var event = yaml_event_t()
    private var anchors: [String: Node] = [:]
    private var aliased = 0

    static func json(of text: Bytes) throws -> JSON {
        try text.withUnsafeBufferPointer { buffer in
            guard let start = buffer.baseAddress, !buffer.isEmpty else { throw InputError("it is empty") }
            let reader = YAMLReader()
            yaml_parser_set_input_string(reader.parser, start, buffer.count)
            while [YAML_STREAM_START_EVENT, YAML_DOCUMENT_START_EVENT].contains(try reader.advance()) {}
            return try reader.node(depth: 0).json
        }
    }

    private init() { yaml_parser_initialize(parser) }

    deinit {
        yaml_event_delete(&event)
        yaml_parser_delete(parser)
        parser.deallocate()
    }

    @discardableResult
    private func advance() throws -> yaml_event_type_t {
        yaml_event_delete(&event)
        guard yaml_parser_parse(parser, &event) == 1 else {
            let problem = parser.pointee.problem.map { String(cString: $0) } ?? "it is not YAML"
            throw InputError("line \(parser.pointee.problem_mark.line + 1): \(problem)")
        }
        return event.type
    }

    private func error(_ problem: String) -> InputError { InputError("line \(event.start_mark.line + 1): \(problem)") }

    /// Reads the node that starts with the present event.
    private func node(depth: Int) throws -> Node {
        guard depth < JSON.maximumDepth else { throw tooDeep }
        let anchor: String?
        let node: Node
        switch event.type {
        case YAML_ALIAS_EVENT: return try alias(depth: depth)
        case YAML_SCALAR_EVENT:
            anchor = event.data.scalar.anchor.map { String(cString: $0) }
            node = Node(json: scalar, size: event.data.scalar.length + 1)
        case YAML_SEQUENCE_START_EVENT:
            anchor = event.data.sequence_start.anchor.map { String(cString: $0) }
            node = try collection(until: YAML_SEQUENCE_END_EVENT, depth: depth, as: JSON.array)
        case YAML_MAPPING_START_EVENT:
            anchor = event.data.mapping_start.anchor.map { String(cString: $0) }
            node = try collection(until: YAML_MAPPING_END_EVENT, depth: depth, as: Self.object)
        default: throw InputError("it is empty")
        }
        if let anchor { anchors[anchor] = node }
        return node
    }

    private var tooDeep: InputError { error("values nest more than \(JSON.maximumDepth) deep") }

    private func alias(depth: Int) throws -> Node {
        let name = String(cString: event.data.alias.anchor)
        guard let node = anchors[name] else { throw error("no anchor '\(name.shortened(to: 60))' has ended before it") }
        aliased += node.size
        guard aliased <= Self.aliasLimit else { throw error("its aliases come to over \(Self.aliasLimit >> 20) MiB") }
        guard depth + node.height <= JSON.maximumDepth else { throw tooDeep }
        return node
    }

    private func collection(until end: yaml_event_type_t, depth: Int, as make: ([JSON]) -> JSON) throws -> Node {
        var children: [Node] = []
        while try advance() != end { children.append(try node(depth: depth + 1)) }
        return Node(
            json: make(children.map(\.json)), size: children.reduce(1) { $0 + $1.size },
            height: 1 + (children.map(\.height).max() ?? 0))
    }

    /// Keys and values come in turn. The key `<<` brings in the members of other mappings.
    private static func object(_ items: [JSON]) -> JSON {
        let all = stride(from: 0, to: items.count - 1, by: 2).map {
            JSON.Member(items[$0].string ?? items[$0].compact.text, items[$0 + 1])
        }
        let own = all.filter { $0.key != "<<" }
        var keys = Set(own.map(\.key))
        let merged = all.filter { $0.key == "<<" }.flatMap { $0.value.array ?? [$0.value] }.flatMap { $0.members ?? [] }
        return .object(own + merged.filter { keys.insert($0.key).inserted })
    }

    private var scalar: JSON {
        let scalar = event.data.scalar
        let text = Bytes(UnsafeBufferPointer(start: scalar.value, count: scalar.length)).text
        guard scalar.plain_implicit == 1 else { return .string(text) }
        switch text {
        case "", "~", "null", "Null", "NULL": return .null
        case "true", "True", "TRUE": return .bool(true)
        case "false", "False", "FALSE": return .bool(false)
        default: break
        }
        guard text.utf8.allSatisfy({ $0.isDigit || $0.isOne(of: "+-.eE") }) else { return .string(text) }
        // JSON has no `+1`, `007` or `.5`.
        return (try? JSON(parsing: text.bytes)) ?? Int(text).map { JSON($0) }
            ?? Double(text).flatMap { $0.isFinite ? .number(String($0)) : nil } ?? .string(text)
    }
}
