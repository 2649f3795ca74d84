import AttestScenario

/// Writes lists of addresses: long ones, related ones, and those with one bad entry.
struct ListWriter: ScriptWriter {
    let script: Script

    /// Gives a step the addresses of an earlier one, or some of them: its own or another install's, held or deleted.
    func relateAddresses(of step: inout Step) {
        let all = script.steps.filter { ($0.action == .register || $0.action == .unregister) && !$0.addresses.isEmpty }
        let own = all.filter { [actor = step.actor] in $0.actor == actor }
        guard !all.isEmpty else { return }
        let earlier = dice.pick(own.isEmpty || dice.chance(25) ? all : own).addresses
        step.addresses = dice.chance(60) ? earlier : [earlier[dice.edge(ofListOf: earlier.count)]]
    }

    /// The step's addresses, among enough others. Nobody holds those of a publish, so that each of its own counts.
    func lengthened(_ step: Step, to count: Int) -> [Address] {
        let name = step.action == .publish ? "unheld" : dice.pick(["filler", "filler", "filler more"])
        var list = (0..<count).map { Address("{\(name) \($0)}", in: step.addresses[0].credID) }
        for address in step.addresses { list[dice.edge(ofListOf: count)] = address }
        return list
    }

    func oddenAddresses(_ step: inout Step) {
        guard isFree, dice.chance(80) else {
            step.addresses = dice.chance(40) ? [] : lengthened(step, to: 101)
            return
        }
        let index = dice.edge(ofListOf: step.addresses.count)
        if step.action != .publish, dice.chance(30) {
            step.addresses[index].credID = dice.identifier(near: "{g1}")
        } else {
            step.addresses[index].address = dice.identifier(near: "{h1}")
        }
    }

    /// Sends a list whose last entry is bad, and then looks at the good ones. A server that works through a list
    /// in batches has applied them by then.
    func spoilList(of valid: Step) {
        var good = valid
        let scope = valid.action == .publish ? valid.values[.credID] : valid.addresses.first?.credID
        let count = dice.pick([2, 3, 11, 26, 51, 100, 100, 100], for: "spoil \(valid.action)", in: abilities.tally)
        let held = (0..<count).map { Address("{list \(script.steps.count).\($0)}", in: scope) }
        good.addresses = valid.action == .publish ? held.map { Address($0.address) } : held
        if valid.action != .register { setUp.add(Step(.register, valid.actor, to: held)) }

        var spoilt = good
        if dice.chance(60) {
            spoilt.changes.append(.type(.address, dice.pick(["7", "null", "{}", "[]", "true"])))
        } else {
            spoilt.addresses[count - 1].address += dice.pick(["|x", " x", "{a*200}"])
        }
        script.steps += setUp.steps(before: good)
        script.steps.append(spoilt)
        if valid.action != .publish { readBack.look(at: valid.action == .register ? held : [held[0]]) }
    }

    /// Gives one install more addresses than a page of rows has, before those that the scenario is about.
    func hoardAddresses() {
        let scope = valid.scope()
        for page in 0..<dice.pick([1, 1, 2, 3, 5, 10], for: "hoard", in: abilities.tally) {
            let addresses = (0..<100).map { Address("{hoard \(page).\($0)}", in: scope) }
            setUp.add(Step(.register, vocabulary.installs[0], to: addresses))
        }
    }
}
