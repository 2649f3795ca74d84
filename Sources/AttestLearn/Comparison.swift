import AttestCoding
import AttestCrypto
import AttestNet
import AttestProfile
import AttestScenario

/// Tests a profile's formulas on each attestation and assertion of a capture.
package struct Comparison {
    package struct Misfit: CustomStringConvertible {
        /// The profile's name for the request. Nil if it has none.
        package let route: String?
        package let kind: Field
        let label: String
        /// The places of the requests in the file.
        package fileprivate(set) var numbers: [Int]

        var isDescribed: Bool { route != nil }

        package var description: String {
            let requests = "request\(numbers.count == 1 ? "" : "s") \(numbers.map(String.init).listed())"
            return route.map {
                "\($0): its formula does not fit the \(kind) of \(label), in \(requests) of the capture."
            }
                ?? "\(label) is not in the profile, and no formula fits its \(kind), in \(requests) of the capture."
        }
    }

    package private(set) var fitCount = 0
    package private(set) var misfits: [Misfit] = []
    /// Where the profile differs from the app in something else than a formula.
    package private(set) var remarks: [String] = []
    private let profile: Profile
    /// What earlier requests and replies showed, for a formula with a value that its request does not send.
    private var remembered: [String: Bytes] = [:]
    private var captured: [String: Set<Bytes>] = [:]
    private var routesByPath: [String: [Route]] = [:]

    package init(of profile: Profile, with capture: Capture) {
        self.profile = profile
        if let appID = capture.appID, case (let team, let bundle?) = appID.cut(at: ".") {
            remembered = ["appID": appID.bytes, "teamID": team.bytes, "bundleID": bundle.bytes]
        }
        remembered["appEnvironment"] = capture.environment?.bytes
        var cookies = CookieJar()
        for sighting in Sighting.all(in: capture) {
            let (entry, routes) = (sighting.entry, routes(for: sighting.entry.request))
            if sighting.exchange.isTestable {
                for proof in sighting.exchange.proofs { test(proof, of: sighting, on: routes, cookies) }
            }
            cookies = cookies.adding(CookieJar(of: entry.reply, to: entry.request.path, at: entry.server))
            for route in routes {
                let composer = composer(for: sighting, as: route, cookies)
                remembered["deviceID"] = composer.inputs.seen[.name("deviceID")] ?? remembered["deviceID"]
                guard route.template.readsReply else { continue }
                for (name, value) in (try? composer.read(entry.reply, cookies: cookies)) ?? [:] {
                    remembered[name] = value
                    captured[name, default: []].insert(value)
                }
            }
        }
    }

    /// Those that account for the most of its path.
    private mutating func routes(for request: HTTPRequest) -> [Route] {
        let key = request.method + " " + request.path
        if let known = routesByPath[key] { return known }
        let matches = profile.requests.filter { $0.template.method == request.method }.compactMap { route in
            Recognition.ending(of: request.path, for: route).map { (route: route, length: $0.count) }
        }
        let longest = matches.map(\.length).max()
        routesByPath[key] = matches.filter { $0.length == longest }.map(\.route)
        return routesByPath[key] ?? []
    }

    private func composer(for sighting: Sighting, as route: Route, _ cookies: CookieJar) -> Composer {
        let request = sighting.entry.request
        let fields = [request.queryFields, request.formFields ?? []].map { $0.map { ($0.name, $0.value) } }
        var inputs = Composer.Inputs(url: sighting.entry.server)
        inputs.cookies = cookies
        inputs.values = remembered
        inputs.values["keyID"] = sighting.exchange.key?.identifier
        inputs.values["publicKey"] = sighting.exchange.key?.point
        inputs.seen = Recognition(request, fields: (fields[0], fields[1]), as: route, of: profile).seen
        return Composer(profile, route: route, inputs: inputs, changes: [])
    }

    private mutating func test(_ proof: Proof, of sighting: Sighting, on routes: [Route], _ cookies: CookieJar) {
        let own: Guard = proof.kind == .attestation ? .attestation : .assertion
        let described = routes.filter { $0.has(own) }
        let fits = proof.makeTest()
        let candidates = described.isEmpty ? profile.requests.filter { $0.has(own) } : described
        let composers = candidates.lazy.map { [self] in composer(for: sighting, as: $0, cookies) }
        let label = sighting.endpoint.label
        guard let composer = composers.first(where: { $0.hash(for: proof.kind).map(fits) == true }) else {
            if let index = misfits.firstIndex(where: { $0.label == label && $0.kind == proof.kind }) {
                misfits[index].numbers.append(sighting.entry.number)
            } else {
                misfits.append(
                    Misfit(
                        route: described.first?.name, kind: proof.kind, label: label, numbers: [sighting.entry.number]))
            }
            return
        }
        fitCount += 1
        let (route, seen) = (composer.route, composer.inputs.seen)
        guard !described.isEmpty else {
            return remark("The profile lacks \(label) with its \(proof.kind), so no run tests that.")
        }
        if seen[.name(proof.kind.rawValue)] != proof.object {
            remark("\(route.name): the app sends its \(proof.kind) in another place or encoding: \(proof.place).")
        }
        for name in route.challenge?.template.capturedNames ?? [] {
            guard let sent = seen[.name(name)], captured[name]?.contains(sent) != true else { continue }
            remark(
                "\(route.name): the app sent a '\(name)' that '\(route.challenge?.name ?? "")' does not capture from any reply."
            )
        }
    }

    private mutating func remark(_ text: String) { if !remarks.contains(text) { remarks.append(text) } }
}
