import AttestRunner
import AttestScenario

/// Makes steps fit the target: its design, and the other plays that share it.
struct Tamer: ScriptWriter {
    let script: Script

    func tame(_ steps: inout [Step]) {
        for index in steps.indices.reversed() where !tame(&steps[index]) { steps.remove(at: index) }
    }

    /// Returns false if the step cannot be played.
    func tame(_ step: inout Step) -> Bool {
        if step.action != .together { step = profile.binding(step) }
        if step.action == .together {
            tame(&step.steps)
            guard let first = step.steps.first else { return false }
            if !abilities.allowsRaces || step.steps.count == 1 { step = first }
            return true
        }
        guard step.action == .replay || step.action == .wait || abilities.actions.contains(step.action) else {
            return false
        }
        // Without a key ID on the wire, a server keeps one key for each device.
        if step.action == .enrol, testbed.profile.usage(of: .request)?.carried.contains("keyID") == false {
            step.values[.deviceID] = nil
        }
        // Another design may take a secret as text, so that a respelled one is another secret.
        if !profile.keeps(.identifiers) {
            step.changes.removeAll { $0.field == .secret && [.spelling, .encoded].contains($0.verb) }
        }
        // A twin may be evicted.
        if step.action == .connect, !profile.keeps(.verbatimRooms) {
            step.values[.authorID] = nil
            step.values[.deviceID] = nil
        }
        // Where only its token names an install, it keeps that token.
        if step.action == .register, !profile.namesInstall(in: .register), step.values[.token]?.isPlainTerm != false {
            step.values[.token] = nil
            let isKnown = Sink.environments.contains(step.values[.environment] ?? "production")
            if isKnown { step.values[.environment] = step.actor == "b" && profile.namesEnvironment ? "sandbox" : nil }
        }
        if step.action == .unregister, !profile.namesInstall(in: .unregister), !profile.sends(.token, in: .unregister) {
            return false
        }
        // A literal identifier keeps the secret that it has in every play, and a literal address needs a scope of this play's.
        if [.registerGame, .registerRoom].contains(step.action),
            (step.values[.credID] ?? step.values[.roomID]).map(Cast.isLiteral) == true
        {
            step.values[.secret] = nil
            step.changes = []
        } else if let edit = vocabulary.secretEdit, step.scope.map({ Cast.isLiteral($0.term) }) == false,
            step.action.inputs.contains(.secret), !step.changes.has(.edit, .secret)
        {
            step.changes.append(.edit(.secret, edit))
        }
        for (index, entry) in step.addresses.enumerated() where Cast.isLiteral(entry.address) && !entry.address.isEmpty
        {
            if Cast.isLiteral((step.action == .publish ? step.values[.credID] : entry.credID) ?? "") {
                step.addresses[index].address += "{own}"
            }
        }
        return testbed.facts.skip(step) == nil
    }
}
