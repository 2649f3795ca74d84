/// All that a player is told of why a step is sent. It decides how closely the reply is looked at.
package struct Handling {
    package enum Soundness {
        case sound, defective, unknown
    }

    package var soundness = Soundness.unknown
    /// Whether the request is so odd that a server may answer by closing the connection.
    var mayClose = false
    /// Whether a publish is sent only to see its pushes.
    var isForPushes = false
    /// Whether a request that was upgraded must show that its socket is in the room.
    package var doubtsSocket: (Sent) -> Bool = { _ in false }

    package init() {}
}
