import AttestCoding
import AttestProfile
import AttestScenario

/// A profile that was learnt from a capture, and what the user should know of it.
package struct Lesson {
    package let text: String
    package let routeCount: Int
    /// The environment variables that the profile reads.
    package let variables: [String]
    /// Each formula that was proved, with its requests.
    package private(set) var proved: [String] = []
    /// What keeps the profile from being run.
    package private(set) var gaps: [String] = []
    /// What was guessed or left out.
    package private(set) var doubts: [String] = []

    package init(from capture: Capture, search: Search) {
        let sightings = Sighting.all(in: capture)
        let flow = Flow(Roles(of: sightings, findings: search.findings(for: sightings)))
        let vocabulary = Vocabulary(taken: flow.names, sightings: sightings)
        let written = flow.requests.map { RequestWriter.write($0, vocabulary: vocabulary) }
        let heading = [
            "Learnt from a capture of the app's requests to \(capture.host). Each formula fits every captured object.",
            "A run sends each route many times, so remove any that must not be repeated.",
        ]
        text = ProfileWriter.text(of: written, vocabulary: vocabulary, heading: heading)
        routeCount = flow.requests.count { $0.role == .route && $0.omission == nil }
        variables = vocabulary.variables.sorted()

        let played = written.filter { $0.request.omission == nil }
        for kind in [Field.attestation, .assertion] { summarise(played, kind) }
        doubts += Self.merged(
            flow.requests.flatMap { request in
                (request.omission.map { ["Left out, since \($0)."] } ?? request.distinctDoubts).map {
                    (request.name, $0)
                }
            })
        if !played.contains(where: { $0.request.role == .enrol }) {
            gaps.append("The profile has no 'enrol', since the capture has no whole request with an attestation.")
        }
        if gaps.isEmpty { confirm(against: capture) }
    }

    private mutating func summarise(_ requests: [WrittenRequest], _ kind: Field) {
        let signed = requests.filter { $0.formulas[kind] != nil }
        let (found, missing) = (
            signed.filter { $0.request.formula(for: kind) != nil },
            signed.filter { $0.request.formula(for: kind) == nil }
        )
        proved += Self.merged(
            found.compactMap { written in
                written.formulas[kind].map {
                    (written.request.name, "the \($0.key) of its \(kind) is \($0.value.spelling)")
                }
            })
        func comments(_ group: [WrittenRequest]) -> [String] {
            Self.merged(
                group.compactMap { written in
                    written.comments[kind].map { (written.request.name, $0.joined(separator: " ")) }
                })
        }
        doubts += comments(found)
        gaps += comments(missing)
    }

    /// One line for each text, with the requests of which it is true.
    private static func merged(_ remarks: [(request: String, text: String)]) -> [String] {
        var said = Set<String>()
        let requests = Dictionary(grouping: remarks, by: \.text)
        return remarks.filter { said.insert($0.text).inserted }.map {
            "\((requests[$0.text] ?? []).map(\.request).listed()): \($0.text)"
        }
    }

    /// Reads the text as `run` will, so that what was searched and what is played cannot differ.
    private mutating func confirm(against capture: Capture) {
        do {
            let profile = try Profile(Document(parsing: text.bytes, file: "the profile"), isPlayed: false)
            if profile.routes.contains(where: { $0.has(.timestamp) }) {
                doubts.append(
                    "No capture shows how old a timestamp may be. Give your server's limit as windows.maxSkewSeconds in the config."
                )
            }
            gaps += Comparison(of: profile, with: capture).misfits.filter(\.isDescribed).map(\.description)
        } catch {
            gaps.append("\(error)")
        }
    }
}
