import AttestCoding
import AttestProfile
import AttestScenario
import AttestSystem

/// Learns which of a profile's values guard nothing: the server ignores them, and is no weaker for it.
///
/// A forger can change an unsigned value at will, and a one-time challenge does the work of a timestamp and a nonce.
/// No other value is tried, so one that the server ought to check is never excused.
struct IdleValueProbe: Sendable {
    let testbed: Testbed

    func learn(from routes: [Route]) -> Lesson {
        let guarded = routes.filter { $0.isSigned || $0.has(.mac) || $0.effect == .join }
        let found = Threads.map(guarded, jobs: 4) { route in
            (route: route, fields: Field.allCases.filter { isIgnored($0, by: route) })
        }
        var habits = testbed.facts.habits
        for (route, fields) in found { habits.ignoredValues[route.name] = fields }
        let notes: [String] = Field.allCases.compactMap { field in
            let names = found.filter { $0.fields.contains(field) }.map { "'\($0.route.name)'" }
            return names.isEmpty
                ? nil : "The server ignores the \(field) of \(names.listed()), which guards nothing there."
        }
        return Lesson(habits: habits, notes: notes)
    }

    private func isIgnored(_ field: Field, by route: Route) -> Bool {
        guard route.usage.carried.contains(field.rawValue), case let changes = trials(of: field, on: route),
            !changes.isEmpty
        else { return false }
        let steps = changes.map { route.plainStep(by: "probe").applying([$0]) }
        return steps.allSatisfy { testbed.facts.skip($0) == nil }
            && testbed.probe(steps).ending.isPass
    }

    /// The requests that are all accepted if the value is ignored. None if it ought to be checked.
    private func trials(of field: Field, on route: Route) -> [Change] {
        let usage = route.usage
        let isSigned = usage.signed.contains(field.rawValue) || usage.authenticated.contains(field.rawValue)
        let isSpare = !isSigned || route.has(.challenge)
        switch field {
        case .timestamp where isSpare: return [.set(field, "{stale}"), .set(field, "{early}")]
        case .nonce where isSpare: return [.set(field, "{n}"), .set(field, "{n}")]
        // What an enrolment never named cannot be matched.
        case .deviceID where route.isSigned && !testbed.profile.sends(field, in: .enrol):
            return [.set(field, "{other}")]
        case .deviceID where !isSigned, .authorID where !isSigned: return [.set(field, "{other}"), .omit(field)]
        case .keyID where !isSigned: return [.edit(field, .other), .omit(field)]
        case .bodyHash where !isSigned && usage.signed.contains("body"): return [.edit(field, .other)]
        default: return []
        }
    }
}
