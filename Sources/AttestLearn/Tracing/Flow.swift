import AttestCoding
import AttestProfile
import AttestScenario

/// Leads each gift from the reply that gave it to the requests that use it, as a capture or a grant.
struct Flow {
    private(set) var requests: [LearntRequest]
    /// Those that the profile has used, and those that it may not.
    private(set) var names = Set(
        Field.allCases.map(\.rawValue) + [
            "publicKey", "teamID", "bundleID", "host", "origin", "target", "clientDataHash", "mark", "reply", "content",
        ])
    private var sourceNames: [Gift.Source: String] = [:]
    /// A login and a refresh give one credential if a request takes either in one place.
    private var sameAs: [Gift.Source: Gift.Source] = [:]
    private var credentials = Set<Gift.Source>()
    private let roles: Roles

    init(_ roles: Roles) {
        self.roles = roles
        requests = roles.requests
        for request in requests { noteCredentials(of: request) }
        for request in roles.requests {
            let sent = request.uses.filter { !$0.gift.isCookie || isSession($0.gift) }.map(\.gift)
            for gift in sent + request.signedGifts where request.giftNames[gift.source] == nil {
                request.giftNames[gift.source] = name(gift, for: request)
            }
        }
        for (source, first) in sameAs {
            if let name = sourceNames[first], let giver = giver(of: source), giver.role == .route {
                giver.grants[name] = source.reading
            }
        }
        for request in roles.requests { noteRotation(in: request) }
        omitWhatCannotBeReached()
    }

    private func giver(of source: Gift.Source) -> LearntRequest? {
        let candidates = requests.filter { $0.sample.endpoint == source.endpoint }
        return candidates.first { $0.sample.gifts.contains { $0.source == source } } ?? candidates.first
    }

    /// Other cookies are left to the device. This one is a guard, and its request must come first.
    private func isSession(_ cookie: Gift) -> Bool {
        guard cookie.name.namesSecret, !cookie.name.mentions("csrf", "xsrf"), let giver = giver(of: cookie.source)
        else { return false }
        return [.enrol, .route].contains(giver.role)
            && (giver.sample.endpoint.method != "GET" || !giver.findings.isEmpty)
    }

    private mutating func noteCredentials(of request: LearntRequest) {
        for use in request.uses where use.isCredential(in: request.sample) {
            credentials.insert(use.gift.source)
            let others = request.sightings.compactMap { $0.uses[use.part.place]?.gift.source }
            for other in Set(others)
            where other != use.gift.source && sameAs[use.gift.source] == nil && sourceIsNew(other) {
                sameAs[other] = use.gift.source
            }
        }
    }

    private func sourceIsNew(_ source: Gift.Source) -> Bool { sameAs[source] == nil && !credentials.contains(source) }

    private mutating func name(_ gift: Gift, for request: LearntRequest) -> String? {
        let isCredential = credentials.contains(gift.source)
        if let challenge = roles.challenges[ObjectIdentifier(request)], challenge.giver == gift.giver,
            let fetch = requests.first(where: { $0.role == (request.role == .enrol ? .challenge : .requestChallenge) }),
            fetch.sample.endpoint == gift.source.endpoint,
            gift.source == challenge.source || !isUsedElsewhere(gift, than: request)
        {
            let name =
                fetch.captures.first { $0.value == gift.source.reading }?.key ?? claimName(for: gift, from: fetch)
            fetch.captures[name] = gift.source.reading
            return name
        }
        let source = sameAs[gift.source] ?? gift.source
        guard let giver = giver(of: source) else { return nil }
        let name = sourceNames[source] ?? claimName(for: gift, from: giver)
        sourceNames[source] = name
        let isOperation = [.challenge, .requestChallenge].contains(giver.role)
        let answersChallenge = roles.challenges[ObjectIdentifier(request)]?.source == gift.source
        if isCredential || isOperation || answersChallenge {
            giver.grants[name] = source.reading
            if answersChallenge, !isOperation { giver.isOnce = true }
        } else {
            giver.captures[name] = source.reading
        }
        return name
    }

    /// Whether the very same value goes with other requests too, and so outlives its challenge.
    private func isUsedElsewhere(_ gift: Gift, than request: LearntRequest) -> Bool {
        gift.isDistinctive && requests.contains { $0 !== request && $0.uses.contains { $0.gift.bytes == gift.bytes } }
    }

    private mutating func claimName(for gift: Gift, from giver: LearntRequest) -> String {
        let words = gift.name.lowercased().hasPrefix("x-") ? gift.name.dropFirst(2).lowercased() : gift.name
        let own = String(identifier: [words])
        let isVague = own.count < 3 || own == "value" || own.utf8.first?.isDigit == true || names.contains(own)
        let name = names.unused(
            like: isVague ? String(identifier: [giver.name.replacing(/^\d+/, with: "n"), own]) : own)
        names.insert(name)
        return name
    }

    /// A grant that is given anew in exchange for the old one may well be spent by that.
    private mutating func noteRotation(in request: LearntRequest) {
        for use in request.uses where request.omission == nil && use.gift.isDistinctive && !use.gift.isCookie {
            let isRenewed = request.sample.gifts.contains { $0.name == use.gift.name && $0.bytes != use.gift.bytes }
            guard isRenewed, credentials.contains(use.gift.source) || use.gift.isChallenge,
                let name = request.giftNames[use.gift.source],
                let giver = giver(of: sameAs[use.gift.source] ?? use.gift.source),
                [.enrol, .route].contains(giver.role), !giver.isOnce,
                let reading = giver.grants[name] ?? giver.captures[name]
            else { continue }
            // A token that other routes use again and again is only being extended.
            let users = requests.flatMap(\.sightings).count {
                $0.uses.values.contains { $0.gift.bytes == use.gift.bytes }
            }
            guard users == 1 else { continue }
            let isAlone = giver.grants.keys.allSatisfy { $0 == name }
            guard isAlone || giver.role == .route else {
                request.omission = "it spends '\(name)', and 'once' would apply to every grant of the enrolment"
                continue
            }
            // `once` covers all the grants of a request, so this one gets a request of its own.
            let source = isAlone ? giver : twin(of: giver)
            for other in requests where other !== source { other.grants[name] = nil }
            giver.captures[name] = nil
            source.grants[name] = reading
            source.isOnce = true
            source.doubts.append(
                "The app got a new '\(name)' for the old one. If the old one is meant to work again, remove 'once'.")
        }
    }

    private mutating func twin(of request: LearntRequest) -> LearntRequest {
        let twin = LearntRequest(.route, sample: request.sample, among: request.sightings)
        twin.name = Set(requests.map(\.name)).unused(like: request.name)
        twin.findings = request.findings
        twin.giftNames = request.giftNames
        requests.insert(twin, at: (requests.firstIndex { $0 === request } ?? 0) + 1)
        return twin
    }

    private func omitWhatCannotBeReached() {
        func givenNames(_ request: LearntRequest) -> [String] { Array(request.grants.keys) + request.captures.keys }
        var hasChanged = true
        while hasChanged {
            hasChanged = false
            let given = Set(requests.filter { $0.omission == nil }.flatMap(givenNames))
            for request in requests where request.omission == nil {
                guard let missing = request.giftNames.values.sorted().first(where: { !given.contains($0) }) else {
                    continue
                }
                request.omission = "no request of this profile gives '\(missing)'"
                hasChanged = true
            }
        }
    }
}

extension Use {
    /// Whether the server takes it as proof of who is asking, and not as the name of something.
    fileprivate func isCredential(in sighting: Sighting) -> Bool {
        guard !gift.name.mentions("page", "cursor", "sync", "continuation") else { return false }
        if gift.name.namesSecret || (part.name.namesSecret && part.area != .path) { return true }
        guard gift.isDistinctive, !gift.name.namesIdentifier, part.area != .path else { return false }
        return part.area == .header || (sighting.endpoint.objects.isEmpty && !gift.source.endpoint.objects.isEmpty)
    }
}
