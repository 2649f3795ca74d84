import AttestCoding
import AttestNet

/// What came next on a socket.
package enum Arrival: CustomStringConvertible {
    case message(Frame)
    case closed(String)
    /// Nothing that this play sent came in time. The text describes the last frame that it did not recognise.
    case nothing(stranger: String?)

    package var description: String {
        switch self {
        case .message(let frame): frame.summary
        case .closed(let cause): cause
        case .nothing(let stranger): stranger.map { "only " + $0 } ?? "nothing within the time-out"
        }
    }
}

extension Frame {
    package var summary: String { summary(showing: payload.prefix(200).text) }

    func summary(showing text: String) -> String {
        let kind =
            [Opcode.text: "the text", Opcode.binary: "the binary message", Opcode.pong: "the pong frame"][opcode]
            ?? "a frame"
        return "\(kind) '\(text.shortened(to: 40))' (\(payload.count) bytes)"
    }
}
