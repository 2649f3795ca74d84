import AttestCoding
import AttestProfile
import AttestScenario
import AttestSystem

/// Learns whether a room relays messages as the profile writes them. Of a room with two roles it learns which way they
/// go, and what becomes of a second socket in a role.
struct RoomProbe: Sendable {
    private static let room = "{room}"

    let testbed: Testbed

    private var profile: Profile { testbed.profile }

    func learn() -> Lesson {
        var lesson = Lesson(habits: testbed.facts.habits)
        let roles = profile.roles
        let speakers = roles.isEmpty ? (relays() ? [Action.connect.description] : []) : speakers()
        var room = Habits.Room(speakers: Set(speakers))
        lesson.habits.room = room
        guard let speaker = roles.first(where: { $0.name == speakers.first }) else {
            lesson.notes = room.relays ? [] : [Self.silence]
            return lesson
        }
        @Sendable func admits(_ role: Route, whileHeld isHeld: Bool) -> Bool {
            admitsNewcomer(to: role, whileHeld: isHeld, spokenBy: speaker)
        }
        let returns = Threads.map(roles, jobs: 2) { admits($0, whileHeld: false) }
        room.singleUseRoles = Set(zip(roles, returns).filter { !$1 }.map(\.0.name))
        let reusable = zip(roles, returns).filter(\.1).map(\.0)
        room.replacesHolder = !reusable.isEmpty && reusable.allSatisfy { admits($0, whileHeld: true) }
        lesson.habits.room = room
        let way = speakers.count == 1 ? "Messages go only from '\(speaker.name)'" : "Messages go both ways"
        let newcomer = room.replacesHolder ? "replaces" : "does not replace"
        let once = room.singleUseRoles.sorted().map { " A room takes '\($0)' only once." }.joined()
        lesson.notes = ["\(way), and a second socket in a role \(newcomer) the first.\(once)"]
        return lesson
    }

    private static let silence =
        "Two valid sockets in one room did not hear each other, so the checks that need a message have no verdict. "
        + "If the room wants an envelope or binary frames, say so in the profile's `send`, and if its sockets differ, in `roles`. "
        + "If it limits the messages of one IP address, lift that limit."

    /// For a room without roles.
    func relays() -> Bool {
        inRoom(on: testbed) { try $0.presence(of: nil, in: Self.room) == .absent } ?? false
    }

    private func speakers() -> [String] {
        let roles = profile.roles
        let heard = Threads.map(roles, jobs: 2) { role in
            inRoom(on: testbed) { try seatBoth(among: $0) && isHeard(role, among: $0) } ?? false
        }
        return zip(roles, heard).filter(\.1).map(\.0.name)
    }

    private func admitsNewcomer(to role: Route, whileHeld isHeld: Bool, spokenBy speaker: Route) -> Bool {
        var habits = testbed.facts.habits
        // The holder is then not closed first.
        habits.room = Habits.Room(speakers: [speaker.name], replacesHolder: isHeld)
        return inRoom(on: testbed.knowing(habits)) { listeners in
            try seatBoth(among: listeners) && isHeard(speaker, among: listeners)
                && listeners.join(connect(role), as: Listeners.names[2]) && isHeard(speaker, among: listeners)
        } ?? false
    }

    private func connect(_ role: Route) -> Step { role.plainStep(by: "", in: Self.room) }

    private func seatBoth(among listeners: Listeners) throws -> Bool {
        try zip(profile.roles, Listeners.names).allSatisfy { try listeners.join(connect($0), as: $1) }
    }

    private func isHeard(_ role: Route, among listeners: Listeners) throws -> Bool {
        let sockets = listeners.player.sockets
        let pair = [role, profile.counterpart(of: role) ?? role].compactMap {
            sockets.holder(of: $0, in: Scope(.room, Self.room)).flatMap(sockets.member)
        }
        guard pair.count == 2 else { return false }
        let call = try listeners.utterance(listeners.newText(), by: pair[0])
        return Counterpart(of: pair[0], among: listeners).isCarried(call, to: pair[1].socket, until: listeners.deadline)
    }

    /// Nil if no room could be had.
    private func inRoom(on testbed: Testbed, _ trial: (Listeners) throws -> Bool) -> Bool? {
        let opening = profile.has(.registerRoom) ? [Step(.registerRoom, SetUpPlanner.host, [.roomID: Self.room])] : []
        return try? Pacer.retrying(on: testbed.deployment.pacer) { _ in
            let player = Player(testbed, seed: .random())
            player.mayReuseConnections = false
            let isRegistered = try profile.withSetUp(opening).allSatisfy {
                try testbed.facts.skip($0) == nil && player.exchange($0).first?.outcome == .accepted
            }
            return try isRegistered && trial(Listeners(player: player))
        }
    }
}
