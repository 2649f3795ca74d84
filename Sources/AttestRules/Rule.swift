/// One numbered rule of the push/room protocol. Every check, fault and fuzz failure cites one.
package enum Rule: String, CaseIterable, Sendable {
    case g1, g2, g3, g4, g5, g6
    case a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18
    case s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12
    case k1, k2, k3, k4, k5, k6, k7, k8
    case p1, p2, p3, p4, p5, p6, p7, p8, e1, e2
    case d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12
    case r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, l1, l2, l3, l4, l5
    case t1, t2
    case m1, m2, m3, m4, m5
    case c1, c2, c3

    /// Breaking a must rule lets a forger in, locks a device out or misroutes data. A should rule is hardening.
    package enum Level: String, Sendable {
        case must, should
    }

    package init?(id: String) { self.init(rawValue: id.lowercased()) }

    package var id: String { rawValue.uppercased() }

    package var level: Level {
        switch self {
        case .g3, .g4, .a2, .a4, .a10, .a12, .a16, .s11, .k7, .k8, .p6, .p8, .d3, .d4, .d6, .d10, .d11, .d12, .r7, .r8,
            .r10, .l4, .l5, .t2,
            .m4:
            .should
        default: .must
        }
    }

    /// Whether it holds only on a route that takes an assertion.
    package var isAboutAssertions: Bool {
        [.s1, .s2, .s3, .s4, .s5, .s6, .s7, .s8, .s9, .s10, .s11, .s12].contains(self)
    }

    /// The heading under which a report lists the rule, when it decides no finding.
    package var subject: String {
        if self == .a11 || self == .s10 { return Rule.subjects[0].title }
        return Rule.subjects.first { $0.letters.contains(rawValue.prefix(1)) }?.title ?? id
    }

    /// The headings in report order, each with the first letters of its rules.
    package static let subjects: [(title: String, letters: String)] = [
        ("Real devices are accepted", ""), ("Malformed input and identifiers", "g"), ("Enrolment", "a"),
        ("Signed requests", "s"), ("Credentials", "k"), ("Push routes", "pe"), ("Delivery", "d"), ("Rooms", "rl"),
        ("Restarts", "t"),
        ("Signed messages", "m"), ("Certificate pinning", "c"),
    ]
}
