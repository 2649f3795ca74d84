import AttestCoding
import AttestMint

/// Goes through a scenario that a file holds, and refuses what would be dropped or rounded, or would exhaust memory.
struct ScenarioAudit {
    private static let maximumRivals = 32
    private static let maximumWait = 86400.0
    private static let maximumStepSize = 4 << 20
    private static let maximumTotalSize = 64 << 20
    /// The fuzzer's boundary values go two past the largest counter, and are sent as that.
    private static let maximumCounter: UInt64 = 1 << 32 + 1

    private var labels: [String] = []
    private var totalSize = 0

    mutating func admit(_ step: Step) throws {
        guard step.steps.count <= Self.maximumRivals, step.steps.allSatisfy(\.action.isRequest) else {
            throw InputError("a race holds up to \(Self.maximumRivals) steps, all of them requests")
        }
        for rival in step.steps { try admit(rival) }
        try admitValues(of: step)
        try admitLabels(of: step)
        try admitSize(of: step)
    }

    private func admitValues(of step: Step) throws {
        guard step.action != .setUp else { throw InputError("a profile's set-up is implied, and is no step") }
        if let idle = step.values.keys.first(where: { !Self.fields(of: step.action).contains($0) }) {
            throw InputError("'\(step.action)' has no value '\(idle)'")
        }
        guard step.addresses.isEmpty || step.action.inputs.contains(.addresses) else {
            throw InputError("'\(step.action)' has no addresses")
        }
        guard step.changes.isEmpty || step.action.isRequest || [.send, .receive, .close, .drop].contains(step.action)
        else {
            throw InputError("'\(step.action)' has no deviations")
        }
        func require(_ field: Field, _ wanted: String, _ isValid: (String) -> Bool) throws {
            let text = step.values[field] ?? ""
            guard isValid(text) else { throw InputError("'\(field)' is \(wanted), not '\(text.shortened(to: 40))'") }
        }
        if step.action == .wait {
            let pauses = Pause.allCases.map(\.rawValue)
            try require(.seconds, "a number from 0 to \(Int(Self.maximumWait)), or one of \(pauses)") {
                pauses.contains($0) || Double($0).map((0...Self.maximumWait).contains) == true
            }
        }
        _ = try step.values[.status].map(PushAnswer.init)
        _ = try step.values[.root].map { try MissingRoot("way to lack a root", named: $0) }
        if step.action == .answerPush, step.values[.seconds] != nil {
            try step.pushAnswer?.requireDelayable()
            try require(.seconds, "a number from 0 to \(Int(PushAnswer.longestDelay))") {
                Double($0).map((0...PushAnswer.longestDelay).contains) == true
            }
        }
        if ![nil, "{largest-advance}", "{past-largest-advance}"].contains(step.values[.counter]) {
            try require(.counter, "a whole number of 32 bits, with a sign if it is relative to the last") {
                Int64($0).map { $0.magnitude <= Self.maximumCounter } == true
            }
        }
    }

    private static func fields(of action: Action) -> [Field] {
        switch action {
        case .replay: [.step]
        case .enrol: [.deviceID, .keyID, .challenge, .counter, .timestamp, .nonce, .appID, .appEnvironment]
        case .send: [.text, .authorID, .role]
        case .receive, .hearNothing: [.text]
        case .wait: [.seconds]
        case .answerPush: [.status, .seconds, .token, .environment]
        case .restart: [.root]
        case .setUp, .together, .awaitClose, .close, .drop: []
        default:
            [.deviceID, .keyID, .challenge, .counter, .timestamp, .nonce] + action.inputs
                + (action == .connect ? [.role] : [])
        }
    }

    /// The fuzzer's own labels are let through: a stored mutant may have lost a labelled step, or hold it twice.
    private mutating func admitLabels(of step: Step) throws {
        if step.action == .replay, case let label = step.values[.step] ?? "", !labels.contains(label),
            !Step.isGenerated(label: label)
        {
            throw InputError.unknown("label of an earlier step", label, among: labels)
        }
        guard let label = step.label else { return }
        guard !labels.contains(label) || Step.isGenerated(label: label) else {
            throw InputError("an earlier step has the label '\(label)' too")
        }
        if step.action.isRequest, step.action != .challenge { labels.append(label) }
    }

    private mutating func admitSize(of step: Step) throws {
        var terms = step.values.values + step.addresses.flatMap { [$0.address, $0.credID ?? ""] }
        terms += step.changes.map(\.description)
        let sizes = terms.map(Cast.largestSize)
        if let index = sizes.firstIndex(where: { $0 > Edit.maximumSize }) {
            throw InputError("'\(terms[index].shortened(to: 40))' comes to more than \(Edit.maximumSize >> 20) MiB")
        }
        // A kilobyte stands for what the step sends by default.
        var size = sizes.reduce(1024, +) + (Int(step.changes.paddedSize ?? "") ?? 0)
        for edit in step.changes.compactMap(\.edit) where size <= Self.maximumStepSize {
            if case .fill(let count, let unit) = edit { size += count * unit.count }
            if case .encode = edit { size *= 2 }
        }
        totalSize += size
        guard size <= Self.maximumStepSize, totalSize <= Self.maximumTotalSize else {
            throw InputError(
                "a step's values may come to \(Self.maximumStepSize >> 20) MiB, and a scenario's to \(Self.maximumTotalSize >> 20) MiB"
            )
        }
    }
}

extension Step {
    /// The label that the fuzzer gives a step.
    package static func generatedLabel(_ index: Int) -> String { "step \(index)" }

    fileprivate static func isGenerated(label: String) -> Bool {
        Int(label.cut(at: " ").tail ?? "").map(generatedLabel) == label
    }
}
