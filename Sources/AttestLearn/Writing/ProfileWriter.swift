import AttestCoding
import AttestProfile
import AttestScenario

/// Lays written requests out as a profile, with what they share written once.
struct ProfileWriter {
    private static let width = 118

    private let requests: [WrittenRequest]
    private let vocabulary: Vocabulary
    /// The headers of every request, and those of every request with an assertion.
    private let common: [JSON.Member]
    private let signing: [JSON.Member]
    /// The request whose formula most share.
    private let usual: WrittenRequest?
    private var lines: [String] = []

    static func text(of requests: [WrittenRequest], vocabulary: Vocabulary, heading: [String]) -> String {
        var writer = ProfileWriter(requests, vocabulary: vocabulary)
        writer.write(heading: heading)
        return writer.lines.joined(separator: "\n") + "\n"
    }

    private init(_ requests: [WrittenRequest], vocabulary: Vocabulary) {
        func shared(by group: [WrittenRequest]) -> [JSON.Member] {
            group.first?.headers.filter { header in group.allSatisfy { $0.headers.contains(header) } } ?? []
        }
        self.requests = requests
        self.vocabulary = vocabulary
        let played = requests.filter { $0.request.omission == nil }
        let signed = played.filter { $0.formulas[.assertion] != nil }
        let common = played.count > 1 ? shared(by: played) : []
        self.common = common
        signing = shared(by: signed).filter { !common.contains($0) && $0.key.lowercased() != "content-type" }
        let counts = Dictionary(signed.map { ($0.formulas[.assertion], 1) }, uniquingKeysWith: +)
        usual = signed.first { counts[$0.formulas[.assertion]] == counts.values.max() }
    }

    private mutating func write(heading: [String]) {
        comment(heading, indent: 0)
        lines += ["{", "  version: \(Profile.version),"]
        let shapes = vocabulary.shapes.map { JSON.Member($0.rawValue, .string($1.rawValue)) }.sorted { $0.key < $1.key }
        for (key, members) in [("identifiers", shapes), ("headers", common), ("values", vocabulary.values)]
        where !members.isEmpty {
            add(JSON.Member(key, .object(members)), indent: 2)
        }
        if let enrolment = requests.first(where: { $0.request.role == .enrol }),
            let formula = enrolment.formulas[.attestation]
        {
            comment(enrolment.comments[.attestation] ?? [], indent: 2)
            add(JSON.Member("attestation", .object([formula])), indent: 2)
        }
        if let usual, let formula = usual.formulas[.assertion] {
            comment(usual.comments[.assertion] ?? [], indent: 2)
            add(JSON.Member("assertion", JSON.object([formula]).adding(["headers": signing.object])), indent: 2)
        }
        for (key, isRoutes) in [("operations", false), ("routes", true)] {
            let section = requests.filter { ($0.request.role == .route) == isRoutes }
            guard !section.isEmpty else { continue }
            lines.append("  \(key): {")
            for request in section { add(request) }
            lines.append("  },")
        }
        lines.append("}")
    }

    private mutating func add(_ written: WrittenRequest) {
        let request = written.request
        let formula = written.formulas[.assertion]
        let isUsual = formula == usual?.formulas[.assertion]
        var assertion: JSON? = formula.map { isUsual ? .bool(true) : .object([$0]) } ?? .bool(false)
        if assertion == .bool(request.role == .route) { assertion = nil }
        let method = request.sample.endpoint.method
        let entry: JSON = [
            "method": method == (written.body == nil ? "GET" : "POST") ? nil : .string(method),
            "path": .string(written.path),
            "query": written.query.object, "assertion": assertion,
            "headers": written.headers.filter { !common.contains($0) && (formula == nil || !signing.contains($0)) }
                .object,
        ]
        let reply: JSON = [
            "capture": request.captures.templates, "grants": request.grants.templates,
            "once": request.isOnce ? .bool(true) : nil,
        ]
        let isSaid = written.comments[.assertion] == usual?.comments[.assertion]
        comment((isSaid ? [] : written.comments[.assertion] ?? []) + request.distinctDoubts, indent: 4)
        if let omission = request.omission { comment(["Left out, since \(omission)."], indent: 4) }
        let start = lines.count
        add(JSON.Member(request.name, entry.adding(.object(written.body.map { [$0] } ?? [])).adding(reply)), indent: 4)
        guard request.omission != nil else { return }
        for index in start..<lines.count { lines[index] = "    // " + lines[index].dropFirst(4) }
    }

    /// On one line if it fits, and else with a line for each of its members.
    private mutating func add(_ member: JSON.Member, indent: Int) {
        let start = String(repeating: " ", count: indent) + member.key.asKey + ": "
        let whole = start + member.value.spelling + ","
        guard whole.count > Self.width, let members = member.value.members else { return lines.append(whole) }
        lines.append(start + "{")
        for inner in members { add(inner, indent: indent + 2) }
        lines.append(String(repeating: " ", count: indent) + "},")
    }

    private mutating func comment(_ sentences: [String], indent: Int) {
        let start = String(repeating: " ", count: indent) + "//"
        for sentence in sentences {
            lines.append(start)
            for word in sentence.inert.split(separator: " ") {
                if lines[lines.count - 1].count + word.count >= Self.width { lines.append(start) }
                lines[lines.count - 1] += " " + word
            }
        }
    }
}

extension LearntRequest {
    var distinctDoubts: [String] {
        var said = Set<String>()
        return doubts.filter { said.insert($0).inserted }
    }
}

extension [JSON.Member] {
    fileprivate var object: JSON? { isEmpty ? nil : .object(self) }
}

extension [String: Expression] {
    fileprivate var templates: JSON? { sorted { $0.key < $1.key }.map { JSON.Member($0, .string($1.template)) }.object }
}
