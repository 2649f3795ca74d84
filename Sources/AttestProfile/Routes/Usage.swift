import AttestCoding
import AttestScenario

/// Which values an operation sends and signs, as its templates say. It decides which checks apply. Only the analysis
/// of a profile changes it, before anything else can see it.
package final class Usage: @unchecked Sendable {
    /// On the wire, other than inside a proof.
    package internal(set) var carried = Set<String>()
    package internal(set) var inBody = Set<String>()
    package internal(set) var inPath = Set<String>()
    /// In the path or the query.
    package internal(set) var inURL = Set<String>()
    /// Under the attestation or assertion.
    package internal(set) var signed = Set<String>()
    /// Under the HMAC.
    package internal(set) var authenticated = Set<String>()
    /// Of these, only the length is used.
    var measured = Set<String>()
    /// The encoding of each value that is sent encoded.
    package internal(set) var encodings: [String: ByteEncoding] = [:]
    /// Whether it sends the device token's bytes in another encoding, which cannot hold a token that is not hex.
    package internal(set) var decodesToken = false
    package internal(set) var hasJSONBody = false
    /// Each member of its body or form, with the values in it. A body that has no members is one, with no name.
    package internal(set) var bodyFields: [(name: String, values: Set<String>)] = []
    /// The names of the headers that its templates give, in lower case.
    package internal(set) var headers = Set<String>()
    /// The query or form parameter that carries the MAC.
    package internal(set) var macParameter: String?
    /// The profile's value that is the app's own data in its body: `content`, or else one that is signed.
    var content: String?
    var usesMilliseconds = false
    /// Whether it sends anything of `random`.
    var isRandom = false
    /// Whether it has a credID, and none in an entry of its list.
    var namesOneGame = false
    /// Whether each entry of its list has a device token.
    package internal(set) var listsTokens = false

    /// Those that are carried, signed or authenticated.
    var fields: [Field] = []
    /// Every name that it needs a value for, those in captures too.
    package internal(set) var names: [String] = []

    /// Its uses of `credential(…)`, each with the name by which a step can change it.
    var fixedCredentials: [(name: String, expression: Expression)] = []

    /// The runner's own values that a capture takes the place of, so that no step can set them.
    package internal(set) var captured: [Field] = []
    /// Every fixed text in its templates.
    package internal(set) var literals = Set<Bytes>()

    package func uses(_ field: Field) -> Bool { fields.contains(field) }

    /// What to sign wrongly in order to ask whether the server accepts a changed body. Where the body holds the
    /// assertion it cannot be signed whole, so the profile's `content` stands for it.
    package var bodyStandIn: String? {
        if signed.contains("body") { return "body" }
        if let own = content ?? (inBody.contains("clientData") ? "clientData" : nil) { return own }
        return carried.contains("body") && !inBody.contains("assertion") ? "body" : nil
    }
}
