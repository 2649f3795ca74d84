import AttestScenario

/// How one play ends, whoever judged it.
package enum Ending: Error, Sendable {
    case pass
    /// Refused, where no control can be accepted.
    case unconfirmed
    case failed(Failure)
    case undecided(Doubt, CheckResult.Evidence? = nil)
    case skipped(Skip)

    package var isPass: Bool { if case .pass = self { true } else { false } }
    package var failure: Failure? { if case .failed(let failure) = self { failure } else { nil } }
    package var doubt: Doubt? { if case .undecided(let doubt, _) = self { doubt } else { nil } }
    var breach: Breach? { failure?.breach }

    var evidence: CheckResult.Evidence? {
        switch self {
        case .failed(let failure): failure.evidence
        case .undecided(_, let evidence): evidence
        case .pass, .unconfirmed, .skipped: nil
        }
    }

    package var reason: String? {
        switch self {
        case .pass: nil
        case .unconfirmed: "refused, but with --apple-root-only it has no control"
        case .failed(let failure): failure.reason
        case .undecided(let doubt, _): doubt.reason
        case .skipped(let skip): skip.reason
        }
    }

    /// Whether something got in or out, which one sighting proves.
    package var isProof: Bool { breach == .wrongAcceptance || breach == .leak }

    var missedMessage: Bool { breach == .missingMessage || doubt == .missingMessage }

    /// Whether it ended on something that did not happen, as it can once on a sound server.
    package var mayBeChance: Bool {
        missedMessage || [.wrongRefusal, .missingPush].contains(breach)
            || [.setUpRefused, .controlRefused, .missingPush].contains(doubt)
    }
}

/// Why a play decides nothing.
package enum Doubt: Equatable, Sendable {
    case setUpRefused, controlRefused, controlCrashed, plainFlowRefused
    case unclearReply, unreadableReply, unrouted
    case missingPush, missingMessage, unconfirmedEffect, nonceOutlived
    case unreachable, serverDown, interrupted
    /// Every try got this 503, or the like.
    case unavailable(String)
    /// The model cannot tell what the server has made of a step.
    case unfollowed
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
        case .unavailable(let answer): PlayError.unavailable(answer: answer).description
        case .interrupted: "interrupted"
        case .unfollowed: "the model could not follow it"
        case .problem(let cause): cause
        }
    }
}

extension CheckResult {
    package init(_ check: Check, ending: Ending) {
        let status: Status =
            switch ending {
            case .pass: .pass
            case .unconfirmed: .unconfirmed
            case .failed(let failure): failure.breach.isCrash ? .crash : .fail
            case .undecided: .inconclusive
            case .skipped: .skip
            }
        self.init(check, status, reason: ending.reason, evidence: ending.evidence)
        breach = ending.breach
        defect = ending.failure?.tellingDefect ?? defect
        diagnosis = ending.failure?.diagnosis
        if case .skipped(let skip) = ending { self.skip = skip }
    }
}
