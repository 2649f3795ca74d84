import AttestCoding
import AttestScenario

/// A method and a path, with `*` for each part of the path that names something, and the objects that it carries.
struct Endpoint: Hashable, Sendable {
    let method: String
    let path: String
    var objects: [Field] = []

    var label: String { "\(method) \(path)" }
}

/// A request, with where each of its values came from.
final class Sighting: Sendable {
    /// How many of the replies before a request are searched for values that it signs and does not send.
    private static let repliesOffered = 3
    private static let giftsOffered = 40

    let index: Int
    let exchange: Exchange
    let endpoint: Endpoint
    /// By the place of the part that is the gift.
    let uses: [String: Use]
    /// What the replies before it gave, the latest first.
    let offered: [Gift]
    /// What its own reply gave.
    let gifts: [Gift]

    var entry: Entry { exchange.entry }

    private init(_ index: Int, _ exchange: Exchange, _ endpoint: Endpoint, uses: [String: Use], offered: [Gift]) {
        self.index = index
        self.exchange = exchange
        self.endpoint = endpoint
        self.uses = uses
        self.offered = offered
        gifts = Gift.all(in: exchange.entry.reply, from: endpoint, giver: index)
    }

    static func all(in capture: Capture) -> [Sighting] {
        var sightings: [Sighting] = []
        var index = GiftIndex()
        var challenged: Int?
        for exchange in capture.exchanges {
            let request = exchange.entry.request
            var uses: [String: Use] = [:]
            for part in exchange.parts.filter({ !$0.isRoutine || $0.name.lowercased() == "cookie" }).flatMap(\.all) {
                uses[part.place] = index.use(in: part, challenged: challenged)
            }
            let path = exchange.parts.filter { $0.area == .path }.map {
                uses[$0.place] != nil || $0.bytes.isOpaque || $0.bytes.text.isDigits ? "/*" : "/" + $0.bytes.text
            }
            let endpoint = Endpoint(method: request.method, path: path.joined(), objects: exchange.proofs.map(\.kind))
            var earlier = exchange.proofs.isEmpty ? [] : Array(sightings.suffix(repliesOffered).reversed())
            if let challenged, !earlier.isEmpty { earlier.append(sightings[challenged]) }
            let offered = earlier.flatMap { $0.gifts.prefix(giftsOffered) }
            let sighting = Sighting(sightings.count, exchange, endpoint, uses: uses, offered: offered)
            index.add(sighting.gifts)
            if sighting.gifts.contains(where: \.isChallenge) { challenged = sighting.index }
            sightings.append(sighting)
        }
        return sightings
    }
}

extension Gift {
    /// What a formula calls it, where the request does not send it.
    var place: String { "\(source.reading.source) of \(source.endpoint.label)" }
}

extension Sighting {
    /// The values that a formula may name: each part by its place, and the profile's own by their names.
    var values: [String: Bytes] {
        let (request, server) = (entry.request, entry.server)
        var values = [
            "method": request.method.bytes, "path": request.path.bytes, "target": request.target.bytes,
            "body": request.body, "host": server.authority.bytes, "origin": server.description.bytes,
        ]
        values["keyID"] = exchange.key?.identifier
        for part in exchange.parts.flatMap(\.all) { values[part.place] = part.bytes }
        for gift in offered.reversed() { values[gift.place] = gift.bytes }
        return values
    }

    /// The gift that a formula's name stands for.
    func gift(at place: String) -> Gift? { uses[place]?.gift ?? offered.first { $0.place == place } }
}
