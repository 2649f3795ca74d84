import AttestCoding
import AttestNet

/// One thing that sets a server's refusals apart from its acceptances.
enum ReplyShape: Hashable, Sendable, CustomStringConvertible {
    /// A reply, as far as shapes look at it.
    struct Reply {
        let status: Int
        let body: Bytes
        /// The members of a JSON object that are not null, and theirs, by their dotted paths.
        private(set) var members: [(path: String, value: JSON)] = []
        /// The first word of a body that is no JSON object.
        private(set) var word: String?

        init(_ response: HTTPResponse) {
            status = response.status
            body = response.body
            guard let top = (try? JSON(parsing: body))?.members else {
                word = body.prefix(200).split { !$0.isLetter }.first?.text
                return
            }
            for member in top.prefix(32) where member.value != .null {
                let inner = member.value.members?.prefix(32).filter { $0.value != .null } ?? []
                members += [(member.key, member.value)] + inner.map { ("\(member.key).\($0.key)", $0.value) }
            }
        }

        /// The parts of it that say that something went wrong.
        var alarms: [ReplyShape] {
            let shapes = members.flatMap { [ReplyShape.member($0.path, is: $0.value), .hasMember($0.path)] }
            return (shapes + [word.map(ReplyShape.startsWith)].compactMap { $0 }).filter { $0.readsAsError(in: self) }
        }

        subscript(path: String) -> JSON? { members.first { $0.path == path }?.value }
    }

    case member(String, is: JSON)
    case memberOtherThan(String, JSON)
    case hasMember(String)
    case startsWith(String)
    case status(Int)

    func matches(_ reply: Reply) -> Bool {
        switch self {
        case .member(let path, let value): reply[path] == value
        case .memberOtherThan(let path, let value): reply[path].map { $0 != value } == true
        case .hasMember(let path): reply[path].map { ![.bool(false), "", [], 0].contains($0) } == true
        case .startsWith(let word): reply.word == word
        case .status(let status): reply.status == status
        }
    }

    /// What this reply has and none of the valid ones has, the most general first. A member that varies between the
    /// valid ones is no part of any shape.
    static func all(of reply: Reply, against valid: [Reply]) -> [ReplyShape] {
        let ofMembers = reply.members.flatMap { path, value -> [ReplyShape] in
            let usual = Set(valid.map { $0[path] })
            guard usual.count == 1, let stable = usual.first ?? nil, value.members == nil, value.array == nil else {
                return [.hasMember(path)]
            }
            if case .bool = value { return [.member(path, is: value), .hasMember(path)] }
            return [.memberOtherThan(path, stable), .member(path, is: value)]
        }
        let shapes = ofMembers + [reply.word.map(Self.startsWith), .status(reply.status)].compactMap { $0 }
        return shapes.filter { $0.matches(reply) && !valid.contains(where: $0.matches) }
    }

    /// Whether the reply says, in this part of it, that something went wrong. That alone never makes it a refusal.
    func readsAsError(in reply: Reply) -> Bool {
        func isAlarming(_ text: String?) -> Bool {
            let stems = ["err", "fail", "denied", "refus", "reject", "invalid", "unauthori", "forbidden"]
            return stems.contains { text?.lowercased().hasPrefix($0) == true }
        }
        switch self {
        case .member(let path, _), .memberOtherThan(let path, _), .hasMember(let path):
            let key = path.cut(at: ".").tail ?? path
            let isFlag = ["ok", "success", "valid", "verified", "accepted"].contains(key.lowercased())
            return isFlag
                ? reply[path] == .bool(false)
                : isAlarming(reply[path]?.string) || (isAlarming(key) && Self.hasMember(path).matches(reply))
        case .startsWith(let word): return isAlarming(word)
        case .status: return false
        }
    }

    var description: String {
        switch self {
        case .member(let path, let value): "has \(path) = \(value.compact.text.shortened(to: 40))"
        case .memberOtherThan(let path, let value): "has another \(path) than \(value.compact.text.shortened(to: 40))"
        case .hasMember(let path): "has a member \(path)"
        case .startsWith(let word): "starts with \(word.shortened(to: 40))"
        case .status(let status): "has the status \(status)"
        }
    }

    /// A condition of a profile's `outcomes` that this reply meets.
    func condition(for reply: Reply) -> String {
        func quoted(_ path: String) -> String { JSON.string(path.cut(at: ".").tail ?? path).compact.text }
        let spellings: [String] =
            switch self {
            case .member(let path, _), .memberOtherThan(let path, _):
                [":", ": "].map { quoted(path) + $0 + (reply[path]?.compact.text ?? "") }
            case .hasMember(let path): [quoted(path)]
            case .startsWith(let word): [word]
            case .status: []
            }
        let text = spellings.first { reply.body.find($0.bytes) != nil }
        return "{ status: \(reply.status)" + (text.map { ", body: " + JSON.string($0).compact.text } ?? "") + " }"
    }
}
