import AttestCoding
import AttestProfile
import AttestScenario

/// What all the requests of one profile share: its `values`, its `identifiers` and its environment variables.
final class Vocabulary {
    private(set) var values: [JSON.Member] = []
    private(set) var shapes: [Field: Cast.Shape] = [:]
    private(set) var variables = Set<String>()
    private var names: Set<String>
    /// For each short value, the endpoint of each request that sends it.
    private var senders: [Bytes: [Endpoint]] = [:]

    init(taken names: Set<String>, sightings: [Sighting]) {
        self.names = names
        for sighting in sightings {
            for bytes in Set(sighting.exchange.parts.flatMap(\.all).map(\.bytes)) where bytes.count <= 2048 {
                senders[bytes, default: []].append(sighting.endpoint)
            }
        }
    }

    func isSentAgain(_ bytes: Bytes) -> Bool { senders[bytes, default: []].count > 1 }

    /// Whether it goes to more than one endpoint.
    func isSentElsewhere(_ bytes: Bytes) -> Bool { Set(senders[bytes] ?? []).count > 1 }

    /// A name for a template. The same template, wanted under the same name, is written once.
    func name(_ template: JSON, like wanted: String) -> Expression {
        let own = String(identifier: [wanted.lowercased().hasPrefix("x-") ? wanted.dropFirst(2).lowercased() : wanted])
        let stem =
            own.utf8.first?.isLetter == true && !(names.contains(own) && !values.contains { $0.key == own })
            ? own : String(identifier: ["own", own])
        if let known = values.first(where: { $0.value == template && $0.key.hasPrefix(stem) }) {
            return .name(known.key)
        }
        let name = names.unused(like: stem)
        names.insert(name)
        values.append(JSON.Member(name, template))
        return .name(name)
    }

    func variable(for name: String) -> Expression {
        let own = name.uppercased().bytes.map { $0.isAlphanumeric ? $0 : UInt8(ascii: "_") }.text
        // A shell has set these already, so a run would not ask for them.
        let variable =
            ["USER", "USERNAME", "PWD", "HOME", "PATH", "MAIL", "HOST", "PORT"].contains(own) ? "APP_" + own : own
        variables.insert(variable)
        return Function.env(.literal(variable.bytes))
    }

    /// The device's ID or the nonce, shaped like the app's own. The first use of each sets its shape.
    func identifier(_ field: Field, like bytes: Bytes) -> Expression {
        let name = Expression.name(field.rawValue)
        if bytes.isUUID {
            let wanted: Cast.Shape = bytes.contains { $0.isOne(of: "abcdef") } ? .uuid : .upperUUID
            shapes[field] = shapes[field] ?? wanted
            return shapes[field] == wanted ? name : wanted == .uuid ? Function.lower(name) : Function.upper(name)
        }
        guard bytes.isOpaque, let size = bytes.decoded?.count, let spelling = Spelling.of([bytes]) else { return name }
        let wanted: Cast.Shape? = [16: .hex, 32: .token][size]
        shapes[field] = shapes[field] ?? wanted
        guard wanted != nil, shapes[field] == wanted else { return field == .nonce ? .random(like: bytes) : name }
        return spelling == .hex ? name : spelling(Function.unhex(name))
    }
}

extension Expression {
    /// Fresh bytes, as many as these and spelled as they are.
    static func random(like bytes: Bytes) -> Expression {
        let content = bytes.isPrintable ? bytes.decoded : bytes
        let random = Function.random(.literal(String(min(max(content?.count ?? bytes.count / 2, 1), 1024)).bytes))
        return bytes.isPrintable ? (Spelling.of([bytes]) ?? .hex)(random) : random
    }

    var isRandom: Bool {
        if case .call(let function, let arguments) = self {
            function == .random || arguments.contains(where: \.isRandom)
        } else {
            false
        }
    }
}
