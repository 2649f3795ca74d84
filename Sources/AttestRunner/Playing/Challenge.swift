import AttestCoding
import AttestNet
import AttestScenario

/// What the reply to a request for a challenge gave.
struct Challenge {
    var captures: [String: Bytes] = [:]
    var cookies = CookieJar()
    /// The request, unless the challenge was held from an earlier step.
    var fetch: Exchange?
    /// The request that it was fetched for, where the profile tells the server of that.
    var subject: RequestMaker.Draft?

    /// The exchanges of a step that goes no further than its challenge. Nil if it goes on.
    func ending(of step: Step) -> [Exchange]? {
        guard step.action == .challenge || fetch?.outcome ?? .accepted != .accepted else { return nil }
        return fetch.map { [$0] } ?? []
    }
}
