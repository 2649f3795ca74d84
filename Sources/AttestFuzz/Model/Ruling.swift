import AttestRules

/// What the protocol says of one request: refuse it, accept it, or either.
struct Ruling {
    struct Offence {
        let rule: Rule
        /// A stable name for the way in which the rule is broken.
        let cause: String
        let defect: Defect?
        /// Whether something that works once was used before, as a race's winner would have done.
        let isReuse: Bool
    }

    private(set) var breaches: [Offence] = []
    /// Whether section 10, or something that the model cannot know, allows a refusal.
    var isOpen = false
    /// Whether the model cannot tell what an acceptance changed, so that the scenario must end there.
    var isOpaque = false
    /// The one status that a refusal must have.
    var status: Int?

    mutating func refuse(_ rule: Rule, _ cause: String, _ defect: Defect? = nil, if isBroken: Bool = true) {
        if isBroken { breaches.append(Offence(rule: rule, cause: cause, defect: defect, isReuse: false)) }
    }

    mutating func refuseReuse(_ rule: Rule, _ cause: String, _ defect: Defect? = nil, if isBroken: Bool) {
        if isBroken { breaches.append(Offence(rule: rule, cause: cause, defect: defect, isReuse: true)) }
    }

    mutating func open(if condition: Bool = true) { isOpen = isOpen || condition }

    mutating func obscure(if condition: Bool = true) {
        if condition { (isOpen, isOpaque) = (true, true) }
    }

    /// Takes back the breaches of rules that do not hold here.
    mutating func excuse(_ isVoid: (Rule) -> Bool) {
        obscure(if: breaches.contains { isVoid($0.rule) })
        breaches.removeAll { isVoid($0.rule) }
    }

    mutating func merge(_ other: Ruling) {
        breaches += other.breaches
        (isOpen, isOpaque, status) = (isOpen || other.isOpen, isOpaque || other.isOpaque, status ?? other.status)
    }

    func breaks(_ rules: Rule...) -> Bool { breaches.contains { rules.contains($0.rule) } }

    /// The rule for which the request must above all be refused: a forgery's, or else a must.
    var gravestRule: Rule? {
        let rules = breaches.map(\.rule)
        return rules.first { $0 == .s1 || $0 == .s2 || $0 == .s5 } ?? rules.first { $0.level == .must } ?? rules.first
    }

    var mustAccept: Bool { breaches.isEmpty && !isOpen }
}
