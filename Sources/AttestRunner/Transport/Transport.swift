import AttestCoding
import AttestCrypto
import AttestNet
import AttestProfile

/// How a request comes by its reply: from a server, or made up.
package protocol Transport: Sendable {
    /// Makes sure that the server answers, before anything is played. Returns its clock minus ours.
    func greet(_ deployment: Deployment) throws -> Int

    func send(_ sent: Sent, _ dispatch: Dispatch) throws -> Response

    /// Releases requests at one moment.
    func race(_ rivals: [Sent], _ dispatch: Dispatch) throws -> [Response]
}

/// What a transport is told of the play that a request belongs to.
package struct Dispatch {
    let timeout: Double
    package let mayReuseConnections: Bool
    let isDefective: Bool
    let inbox: Inbox
    let seed: Seed
}

/// What came back, before it is read.
package enum Response {
    /// With the connection, if the request was a connect.
    case reply(HTTPResponse, RoomSocket? = nil)
    case failure(NetError)
    /// The server answers this publish only once APNs has, and the sink holds that reply back.
    case awaitingAPNs(HTTPClient.Line)
    /// Nothing was sent.
    case assumed(Outcome, captures: [String: Bytes] = [:])

    var reply: HTTPResponse? { if case .reply(let reply, _) = self { reply } else { nil } }
    var socket: RoomSocket? { if case .reply(_, let socket) = self { socket } else { nil } }
    var failure: NetError? { if case .failure(let failure) = self { failure } else { nil } }
}
