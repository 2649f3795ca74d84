import AttestCoding
import AttestProfile
import AttestScenario

/// Sorts a capture's requests into a profile's operations and routes.
struct Roles {
    private(set) var requests: [LearntRequest] = []
    /// For each request that answers a challenge: the reply that gave it.
    private(set) var challenges: [ObjectIdentifier: Gift] = [:]
    private let sightings: [Sighting]

    init(of sightings: [Sighting], findings: [Search.Subject: Search.Finding]) {
        self.sightings = sightings
        let groups = Dictionary(grouping: sightings, by: \.endpoint).values.sorted { $0[0].index < $1[0].index }
        let signed = groups.filter { !$0[0].endpoint.objects.isEmpty }
        for group in signed {
            let request = add(group)
            for kind in request.sample.endpoint.objects {
                request.findings[kind] = findings[Search.Subject(endpoint: request.sample.endpoint, kind: kind)]
            }
            challenges[ObjectIdentifier(request)] = challenge(of: request)
        }
        addChallenge(.challenge, for: requests.filter { $0.role == .enrol })
        addChallenge(.requestChallenge, for: requests.filter { [.route, .connect].contains($0.role) })

        let served = Set(
            requests.filter { [.challenge, .requestChallenge].contains($0.role) }.flatMap(\.captures.values))
        let fetching = Set(requests.map(\.sample.endpoint))
        let signedLabels = Set(signed.map { $0[0].endpoint.label })
        for group in groups where group[0].endpoint.objects.isEmpty {
            let endpoint = group[0].endpoint
            let own =
                fetching.contains(endpoint)
                ? group.filter { !$0.gifts.contains { served.contains($0.source.reading) } } : group
            if !own.isEmpty, !signedLabels.contains(endpoint.label) || own.contains(where: \.givesSecret),
                !own[0].isAsset
            {
                add(own)
            }
        }
        requests.sort { $0.sample.index < $1.sample.index }
        nameRoutes()
    }

    @discardableResult private mutating func add(_ group: [Sighting]) -> LearntRequest {
        // The earliest can need only what came before it. A later one is better only if more of it is explained.
        let sample = group.min { $0.obscurity.lexicographicallyPrecedes($1.obscurity) } ?? group[0]
        let wanted: LearntRequest.Role =
            sample.endpoint.objects.contains(.attestation)
            ? .enrol : sample.entry.reply.status == 101 ? .connect : .route
        let isTaken = wanted != .route && requests.contains { $0.role == wanted }
        let request = LearntRequest(isTaken ? .route : wanted, sample: sample, among: group)
        if isTaken { request.omission = "a profile has only one '\(wanted)'" }
        if !sample.entry.isWhole { request.omission = "the capture does not hold its body" }
        if wanted == .route, sample.endpoint.mayEndSession {
            request.omission = "it may end the session that the other routes need"
        }
        requests.append(request)
        return request
    }

    /// It is what the request signs, or what is called a challenge, from a reply to a request with no proof.
    private func challenge(of request: LearntRequest) -> Gift? {
        let signed = request.signedGifts
        let isFresh = { (gift: Gift) in
            request.role == .enrol
                || !self.sightings.contains { other in
                    other !== request.sample
                        && other.uses.values.contains { $0.gift.giver == gift.giver && $0.gift.bytes == gift.bytes }
                }
        }
        let candidates = (signed + request.uses.map(\.gift).filter(\.isChallenge)).filter { gift in
            gift.source.endpoint.objects.isEmpty && !gift.isCookie
                && (gift.isChallenge
                    || (gift.isDistinctive && gift.giver == request.sample.index - 1 && !gift.name.namesIdentifier))
        }
        func merit(_ gift: Gift) -> [Int] {
            [gift.isChallenge, signed.contains { $0.source == gift.source }, !gift.name.namesIdentifier].map {
                $0 ? 1 : 0
            } + [gift.giver]
        }
        let best = candidates.sorted { merit($1).lexicographicallyPrecedes(merit($0)) }.first(where: isFresh)
        guard best == nil, request.signedPlaces.isEmpty, request.role == .enrol else { return best }
        return request.sample.offered.first { $0.isChallenge && $0.source.endpoint.objects.isEmpty }
    }

    /// A profile has one of each. Where requests get their challenges from several places, it is the commonest.
    private mutating func addChallenge(_ role: LearntRequest.Role, for askers: [LearntRequest]) {
        let answered = askers.compactMap { asker in challenges[ObjectIdentifier(asker)].map { (asker: asker, gift: $0) }
        }
        let bySource = Dictionary(grouping: answered, by: \.gift.source).values
        guard let commonest = bySource.max(by: { ($0.count, $1[0].gift.giver) < ($1.count, $0[0].gift.giver) }) else {
            return
        }
        let (asker, gift) = commonest[0]
        let request = LearntRequest(
            role, sample: sightings[gift.giver], among: sightings.filter { $0.endpoint == gift.source.endpoint })
        request.captures["challenge"] = gift.source.reading
        if role == .requestChallenge { request.announced = asker.sample }
        requests.append(request)
    }

    /// By the last word of its path. Where that is taken, by more of the path, and by the method.
    private func nameRoutes() {
        var taken = Set(Action.operations.map(\.description) + ["requestChallenge", ""])
        let routes = requests.filter { $0.role == .route }
        for request in routes.prefix(RouteTable.maximumRoutes) {
            let endpoint = request.sample.endpoint
            let words = endpoint.path.split(separator: "/").map(String.init).filter { $0 != "*" }
            let method = [endpoint.method.lowercased()]
            let isShared = routes.contains { $0 !== request && $0.sample.endpoint.path == endpoint.path }
            let choices = (isShared ? [] : [words.suffix(1)]) + [method + words.suffix(1), method + words.suffix(2)]
            let ending = endpoint.path.hasSuffix("*") ? ["by", "id"] : []
            let names = choices.map { String(identifier: $0 + ending) }
            request.name = names.first { !taken.contains($0) } ?? taken.unused(like: names[0])
            taken.insert(request.name)
        }
        for request in routes.dropFirst(RouteTable.maximumRoutes) {
            request.omission = "a profile may have \(RouteTable.maximumRoutes) routes"
        }
    }
}

extension Set<String> {
    /// The name itself if it is free, or else with a number.
    func unused(like name: String) -> String {
        contains(name) ? (2...).lazy.map { name + String($0) }.first { !contains($0) } ?? name : name
    }
}

extension Endpoint {
    fileprivate var mayEndSession: Bool {
        let last = path.split(separator: "/").last?.lowercased() ?? ""
        return path.mentions("logout", "signout", "revoke")
            || (method == "DELETE" && (last == "me" || last.mentions("account", "user", "session", "device")))
    }
}

extension Sighting {
    /// How badly it would serve as the example of its endpoint.
    fileprivate var obscurity: [Int] {
        let unexplained = exchange.parts.filter { !$0.isRoutine }.flatMap(\.all).count {
            $0.name.namesSecret && $0.bytes.isOpaque && uses[$0.place] == nil
        }
        let feedsItself = uses.values.contains { $0.gift.source.endpoint == endpoint && !$0.gift.isCookie }
        return [exchange.isTestable ? 0 : 1, feedsItself ? 1 : 0, unexplained, index]
    }

    fileprivate var givesSecret: Bool { gifts.contains { $0.isChallenge || ($0.name.namesSecret && !$0.isCookie) } }

    /// A picture, a script or the like, which anyone may fetch.
    fileprivate var isAsset: Bool {
        let type = entry.reply.headers["Content-Type"] ?? ""
        return endpoint.method == "GET" && type.mentions("image", "font", "css", "javascript")
            && !exchange.parts.contains { !$0.isRoutine && $0.name.namesSecret }
    }
}
