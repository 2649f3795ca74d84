/// A finding of Crossmate's security audit, and the rules that its fix consists of.
package enum Finding: String, CaseIterable, Sendable {
    case f1, f2, f3, f4, f5

    package init?(id: String) { self.init(rawValue: id.lowercased()) }

    package var id: String { rawValue.uppercased() }

    package var title: String {
        switch self {
        case .f1: "Push authentication"
        case .f2: "APNs environment"
        case .f3: "Publish authorisation"
        case .f4: "Room authentication"
        case .f5: "Recovery of the app's local store"
        }
    }

    package var summary: String {
        switch self {
        case .f1:
            "A bearer secret that every build shipped opened the push routes. Each install must instead enrol an App Attest key and sign its requests, with no fallback."
        case .f2:
            "Pushes vanished when they went to another APNs environment than the device's. The server must honour the one that was registered."
        case .f3:
            "Any enrolled client could push to any address it knew. A publish must prove that it holds the game's secret, and reach that game's addresses alone."
        case .f4:
            "A room verified callers with a secret that they sent along, and its first caller defined it. A room must be registered first, and verify with what it stored."
        case .f5: "Not checkable from outside: this finding is inside the app, and no request can show it."
        }
    }

    /// Only the checks of these rules decide whether the finding holds.
    package var coreRules: [Rule] {
        switch self {
        case .f1: [.a1, .a3, .a5, .a6, .a7, .a8, .a9, .a18, .s1, .s2, .s3, .s4, .s5, .s6, .s7, .s8]
        case .f2: [.e1, .e2]
        case .f3: [.p1, .p2, .p3]
        case .f4: [.r1, .r2, .r3, .r4, .r5, .r6]
        case .f5: []
        }
    }
}

extension Rule {
    /// The finding that this rule helps to decide.
    package var finding: Finding? { Finding.allCases.first { $0.coreRules.contains(self) } }
}
