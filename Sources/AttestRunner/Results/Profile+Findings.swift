import AttestProfile
import AttestRules
import AttestScenario

// What a server's design means for the audit's findings.

extension Profile {
    /// Set if the finding is about a mechanism which this design does without. It is then neither broken nor does it hold.
    func absence(of finding: Finding) -> String? {
        switch finding {
        case .f1: return has(.enrol) ? nil : "nothing in the profile uses App Attest"
        case .f2:
            guard has(.publish), routes.contains(where: \.givesTarget), !namesEnvironment else { return nil }
            return "no request names an APNs environment"
        case .f3:
            guard !has(.registerGame), route(.publish)?.has(.secret) == false, ticket(for: .publish) == nil else {
                return nil
            }
            return route(.publish)?.namesDevice == true
                ? "the relay stores nothing, so whoever may publish can push to any token that it knows"
                : "there are no games, so whoever may publish can push to any address that it knows"
        case .f4:
            guard let connect = route(.connect), !connect.has(.mac), !connect.has(.secret), proverOfRoomSecret == nil
            else { return nil }
            let instead = connect.credentials.isEmpty ? "" : "; rules K1 to K4 judge the credential that opens one"
            return connect.isRoomless ? "the socket is no room" : "a room has no secret" + instead
        case .f5: return nil
        }
    }

    /// Whether a weakness is on a request that the finding is about.
    func bears(_ weakness: Weakness, on finding: Finding) -> Bool {
        guard ![Weakness.oneAPNsHost, Weakness.unscopedPublish].contains(weakness.id) else { return false }
        return routes.contains { route in
            let own: Finding? = route.hasProof ? .f1 : route.scope == .room ? .f4 : route.effect == .publish ? .f3 : nil
            return own == finding && weakness.routes.contains(route.name)
        }
    }

    /// The route on which a ticket stands for the secret that the finding is about.
    func ticketedRoute(of finding: Finding) -> Route? {
        let action: Action? = [.f3: .publish, .f4: .connect][finding]
        return action.flatMap { ticket(for: $0) == nil ? nil : route($0) }
    }
}
