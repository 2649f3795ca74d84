import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

/// A request, and what came of it.
package final class Exchange {
    package let sent: Sent
    package let outcome: Outcome
    let basis: Observation.Basis
    /// Whether its socket took part in the room after the server had closed it.
    let outlivesClose: Bool
    package let reply: HTTPResponse?
    package let failure: NetError?
    /// What was read from an acceptance: its captures and its grants.
    package private(set) var captures: [String: Bytes] = [:]
    /// The grants that a refusal held.
    private(set) var grantedAnyway: [String: Bytes] = [:]
    /// The connection of a connect that was not accepted, and of any other until the socket ledger has it.
    var socket: RoomSocket?
    /// How much a started server had printed when the request left.
    package internal(set) var printedBefore = 0

    let testbed: Testbed
    private(set) lazy var censor = Censor(secrets)

    package init(_ observation: Observation, on testbed: Testbed) throws {
        self.testbed = testbed
        sent = observation.sent
        reply = observation.response.reply
        failure = observation.response.failure
        socket = observation.response.socket
        outlivesClose = observation.closeCode != nil && observation.presence?.takesPart == true
        (outcome, basis) = observation.read(given: testbed.facts)
        if case .assumed(_, let assumed) = observation.response { captures = assumed }
        guard let reply, sent.route.template.readsReply else { return }
        if isSuccess {
            captures = try sent.composer.read(reply, cookies: sent.composer.inputs.cookies.adding(newCookies))
        } else {
            // A forger keeps whatever a refusal holds (K2), but what it sent itself is no gift.
            grantedAnyway = try sent.composer.read(reply, cookies: newCookies).filter { name, value in
                sent.route.template.grantedNames.contains(name) && !value.isEmpty
                    && sent.request.bytes.find(value) == nil
            }
        }
    }

    /// For a login, a redirect is one too.
    var isSuccess: Bool { outcome == .accepted || (sent.step.action == .setUp && outcome == .unclear) }

    /// The first value that the profile looks for in a reply like this, and that is not there.
    var missingCapture: String? {
        guard reply != nil, isSuccess, !sent.mayClose else { return nil }
        let template = sent.route.template
        let required = template.grantedNames + (sent.step.action == .publish ? [] : template.capturedNames)
        return required.first { captures[$0] == nil }
    }

    /// Those that its reply sets or deletes.
    var newCookies: CookieJar {
        reply.map { CookieJar(of: $0, to: sent.request.http.path, at: sent.request.url) } ?? CookieJar()
    }

    /// What was sent, or else what the server chose for a room, a game or an address.
    package func value(_ field: Field) -> Bytes? {
        sent.route.assigns(field) ? captures[field.rawValue] : sent[field]
    }

    /// The device that a registration, or a relay's publish, names.
    package var target: PushTarget {
        let named = testbed.profile.namesEnvironment ? value(.environment)?.text : nil
        return PushTarget(
            environment: named ?? PushTarget.unnamedEnvironment, token: value(.token)?.text ?? "")
    }

    /// The same, where a relay may be given a list.
    var targets: [PushTarget] {
        let listed = sent.listedTokens.map { PushTarget(environment: target.environment, token: $0) }
        return listed.isEmpty ? [target] : listed
    }

    /// Whether it got another 4xx than this. A server that refuses by other means has no status to get right.
    package func isRefused(otherwiseThanBy status: Int) -> Bool {
        reply.map { $0.status / 100 == 4 && $0.status != status } == true
    }

    /// Whether the reply must say how many devices a publish has reached.
    package var countsRecipients: Bool {
        outcome == .accepted && basis == .response
            && sent.route.template.capturedNames.contains("recipients")
    }

    package var recipients: Int? { captures["recipients"].flatMap { Int($0.text) } }

    /// Whether no connection could be made.
    var wasUnsent: Bool { if case .unreachable = failure { true } else { false } }

    /// Whether the server gave no answer at all.
    package var lostContact: Bool { reply == nil && outcome == .crashed }

    /// Whether all of the reply is there, as plain text.
    package var isReadable: Bool { reply?.breakage == nil && compression == nil }

    /// The coding of a body that is compressed, though that was not asked for.
    package var compression: String? {
        guard let reply, !reply.body.isEmpty, let coding = reply.headers["Content-Encoding"] else { return nil }
        return coding.lowercased() == "identity" ? nil : coding
    }
}
