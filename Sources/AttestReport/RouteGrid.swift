import AttestProfile
import AttestRules
import AttestRunner

/// The routes of a profile against their guards.
struct RouteGrid {
    enum Column: String, CaseIterable {
        case attestation = "Attestation"
        case assertion = "Assertion"
        case counter = "Counter"
        case body = "Body"
        case challenge = "Challenge"
        case timestamp = "Timestamp"
        case nonce = "Nonce"
        case mac = "MAC or secret"
        case credential = "Credential"

        /// The rules that test this guard on a route. Empty if the route does not have it.
        fileprivate func rules(on route: Route) -> [Rule] {
            switch self {
            case .attestation: route.has(.attestation) ? [.a3, .a5, .a6, .a7, .a8, .a9] : []
            case .assertion: route.has(.assertion) ? [.s1, .s2, .s3] : []
            case .counter: route.has(.assertion) ? [.s4] : []
            case .body: route.has(.assertion) && route.usage.signed.contains("body") ? [.s5] : []
            case .challenge: route.has(.challenge) ? [.a1, .s6, .s7] : []
            case .timestamp: route.has(.timestamp) ? [.s6, .r5, .m5] : []
            case .nonce: route.has(.nonce) ? [.s7, .r6, .m3] : []
            case .mac: route.has(.mac) || route.has(.secret) ? [.p1, .p2, .r1, .r2, .r3, .r4, .m1] : []
            case .credential: route.credentials.isEmpty ? [] : [.k1, .k3, .k4]
            }
        }
    }

    enum Cell: String {
        case ok, broken, untested
    }

    let columns: [Column]
    /// A cell is nil where the route has no such guard.
    let rows: [(route: String, cells: [Cell?])]

    /// Nil if no route has a guard.
    init?(_ report: RunReport) {
        let routes = (report.profile?.routes ?? []).filter { route in
            Column.allCases.contains { !$0.rules(on: route).isEmpty }
        }
        guard !routes.isEmpty else { return nil }
        let columns = Column.allCases.filter { column in routes.contains { !column.rules(on: $0).isEmpty } }
        self.columns = columns
        rows = routes.map { route in (route.name, columns.map { Self.cell(route.name, $0.rules(on: route), report) }) }
    }

    private static func cell(_ route: String, _ rules: [Rule], _ report: RunReport) -> Cell? {
        guard !rules.isEmpty else { return nil }
        let statuses = Set(report.checks.filter { rules.contains($0.rule) }.compactMap { $0.sites[route] })
        return statuses.contains(.fail) ? .broken : statuses == [.pass] ? .ok : .untested
    }
}
