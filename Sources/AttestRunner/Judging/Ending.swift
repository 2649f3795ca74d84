import AttestScenario

/// How one play of a check ends. Its status follows from this alone.
enum Ending: Error, Sendable {
    case pass
    /// Refused, where no control can be accepted.
    case unconfirmed
    case breach(Breach, CheckResult.Evidence)
    case crash(CheckResult.Evidence?, reason: String? = nil)
    case undecided(Doubt, CheckResult.Evidence? = nil)
    case skipped(Skip)

    var isPass: Bool { if case .pass = self { true } else { false } }
    var isCrash: Bool { if case .crash = self { true } else { false } }
    var isFailure: Bool { breach != nil || isCrash }
    var breach: Breach? { if case .breach(let breach, _) = self { breach } else { nil } }
    var doubt: Doubt? { if case .undecided(let doubt, _) = self { doubt } else { nil } }

    var evidence: CheckResult.Evidence? {
        switch self {
        case .breach(_, let evidence): evidence
        case .crash(let evidence, _), .undecided(_, let evidence): evidence
        case .pass, .unconfirmed, .skipped: nil
        }
    }

    var reason: String? {
        switch self {
        case .pass, .breach: nil
        case .unconfirmed: "refused, but with --apple-root-only it has no control"
        case .crash(_, let reason): reason
        case .undecided(let doubt, _): doubt.reason
        case .skipped(let skip): skip.reason
        }
    }

    /// Whether it ended on something that did not happen, as it can once on a sound server.
    var mayBeChance: Bool {
        [.wrongRefusal, .missingPush].contains(breach)
            || [.setUpRefused, .controlRefused, .missingPush].contains(doubt)
    }
}

/// The way in which a server broke a check's rule.
package enum Breach: Sendable {
    case wrongAcceptance, wrongRefusal, wrongReply
    /// A push or a message that should not have come, or not in that form.
    case wrongDelivery
    case missingPush, missingMessage
}

/// Why a play decides nothing.
enum Doubt: Equatable, Sendable {
    case setUpRefused, controlRefused, controlCrashed, plainFlowRefused
    case unclearReply, unreadableReply, unrouted
    case missingPush, missingMessage, unconfirmedEffect, nonceOutlived
    case unreachable, serverDown, interrupted
    /// The play could not go on, for a cause that the text gives.
    case problem(String)

    var reason: String {
        switch self {
        case .setUpRefused: "the set-up was not accepted"
        case .controlRefused: "the control was not accepted"
        case .controlCrashed: "the control crashed too"
        case .plainFlowRefused: "the plain, valid request was refused too"
        case .unclearReply: "the reply is neither acceptance nor refusal; a profile's `outcomes` can say which it is"
        case .unreadableReply: "the reply could not be searched for secrets"
        case .unrouted: "the route seems not to exist; if this is how it refuses, say so in a profile's `outcomes`"
        case .missingPush: "a push that the check rests on did not arrive"
        case .missingMessage: "a message that the check rests on did not arrive"
        case .unconfirmedEffect: "a refusal seems to have had an effect, but that could not be confirmed"
        case .nonceOutlived: "the steps took so long that the server was free to forget the nonce"
        case .unreachable: "the server could not be reached"
        case .serverDown: "the server stopped answering"
        case .interrupted: "interrupted"
        case .problem(let cause): cause
        }
    }
}

extension CheckResult {
    init(_ check: Check, ending: Ending) {
        let status: Status =
            switch ending {
            case .pass: .pass
            case .unconfirmed: .unconfirmed
            case .breach: .fail
            case .crash: .crash
            case .undecided: .inconclusive
            case .skipped: .skip
            }
        self.init(check, status, reason: ending.reason, evidence: ending.evidence)
        breach = ending.breach
        if case .skipped(let skip) = ending { bearing = skip.bearing }
    }
}
