import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

/// Draws deviations for one step, at any layer from a certificate's DER to the raw bytes of the request.
struct Perturbation {
    let profile: Profile
    let vocabulary: Vocabulary
    let window: Int
    let hasCounterBound: Bool
    /// Whether the wire has the protocol's identifiers and limits.
    let isFree: Bool
    /// If set, the roll that picks the layer for every signed request, so that one scenario digs into one layer.
    let layer: Int?

    func draw(for step: Step, _ dice: inout Dice) -> [Change] {
        guard let target = profile.route(of: step) else { return step.action == .send ? frame(&dice) : [] }
        if !target.credentials.isEmpty, dice.chance(target.guards.count > target.credentials.count ? 25 : 85) {
            return [credential(of: target, &dice)]
        }
        // The other requests draw for their MACs below.
        if target.has(.mac), !target.has(.secret), target.effect != nil, step.action != .connect, dice.chance(30) {
            return signature(step, &dice)
        }
        if target.has(.timestamp), !target.isSigned, !step.action.isOwnRoute, step.action != .connect, dice.chance(20) {
            return [.set(.timestamp, dice.timestamp(window: window))]
        }
        switch step.action {
        case .enrol where target.has(.assertion) && dice.chance(15):
            return [dice.pick([.otherKey, .omit(.assertion), .unsigned, .signedOver(.body)])]
        case .enrol:
            return dice.chance(68)
                ? object(.attestation, &dice) : dice.chance(65) ? enrolment(step, &dice) : form(step, &dice)
        case .challenge:
            return dice.chance(70) ? [.set(.deviceID, name(near: "{\(step.actor)}", &dice))] : [.omit(.deviceID)]
        case _ where target.isSigned:
            let roll = layer ?? dice.below(100)
            return roll < 22
                ? object(.assertion, &dice)
                : roll < 50 ? signing(step, &dice) : roll < 80 ? route(step, &dice) : form(step, &dice)
        default: return dice.chance(80) ? route(step, &dice) : form(step, &dice)
        }
    }

    private func credential(of route: Route, _ dice: inout Dice) -> Change {
        let scopes = route.scope.map { $0 == .game ? vocabulary.games : vocabulary.rooms } ?? vocabulary.addresses
        let change: CredentialChange =
            switch dice.below(10) {
            case 0: .text(dice.pick(Vocabulary.objectMembers))
            case 1: dice.pick([.again, .again, .superseded, .revoked])
            case 2: .grantedFor(dice.pick(scopes))
            case 3 where !profile.grants.isEmpty: .swapped(dice.pick(profile.grants).name)
            default: .forged(dice.pick(Forgery.allCases))
            }
        return .credential(dice.pick(route.credentials), change)
    }

    private func name(near term: String, _ dice: inout Dice) -> String {
        isFree ? dice.identifier(near: term) : "{other}"
    }

    /// Any change to a run of about this many bytes, with its edges favoured.
    func edit(size: Int, _ dice: inout Dice) -> Edit {
        let position = dice.chance(60) ? dice.pick([0, -1, -2, size / 2, size / 2 + 1]) : dice.below(size)
        switch dice.below(12) {
        case 0...3: return .flip(position)
        case 4, 5: return .cut(dice.pick([0, 1, -1, size / 2, dice.below(size)]))
        case 6: return .append(dice.pick([[0], [0, 0, 0], dice.bytes(1), [0xa0]]))
        case 7: return .overwrite(position, [dice.pick([0, 0x7f, 0x80, 0xff, 0x1f, 0x5b, 0x84, 0x9f])])
        case 8:
            return .insert(
                position, dice.chance(50) ? dice.bytes(dice.within(1...4)) : [dice.pick([0, 0x81, 0xff, 0x25])])
        case 9: return .fill(dice.pick([size, size, 2500]), [dice.pick([0, 0xff, 0x41, 0x81])])
        default: return dice.pick([.other, .transpose, .swapCase, .skip(1)])
        }
    }

    private func object(_ kind: ObjectKinds, _ dice: inout Dice) -> [Change] {
        let roll = dice.below(100)
        if roll < 2 { return [dice.pick([.otherApp, .on(.otherTeam), .otherEnvironment]), .claimed] }
        if roll < (kind == .attestation ? 50 : 36) {
            return [.on(dice.pick(Switch.allCases.filter { $0.about.kinds.contains(kind) }))]
                + (kind == .attestation && dice.chance(20) ? [chain(&dice)] : [])
        }
        if roll < 76 {
            let sizes: [Part: Int] = [
                .flags: 1, .counter: 4, .aaguid: 16, .credentialLength: 2, .coseKey: 77, .format: 15, .signature: 70,
                .leafContent: 700, .leaf: 800, .intermediate: 550, .leafSignature: 100, .receipt: 3000,
            ]
            let part = dice.pick(Part.allCases.filter { $0.about.kinds.contains(kind) } + [.rpIDHash, .nonce, .object])
            let whole =
                part == .object
                ? (kind == .attestation ? 4500 : 140) : part == .authData ? (kind == .attestation ? 164 : 37) : 32
            return [.part(part, edit(size: sizes[part] ?? whole, &dice))]
        }
        if roll < 80 { return [.ios27, .setting(.item, dice.pick(ItemSwap.all(in: kind)).description)] }
        if roll < 86 {
            return [
                .setting(
                    dice.pick([.without, .retyped, .repeated]),
                    dice.pick(Array(kind == .attestation ? Setting.members.prefix(5) : Setting.members.suffix(2))))
            ]
        }
        let extra = dice.pick([
            Change.setting(.category, dice.below(12)),
            .setting(.bundleVersion, dice.pick(["1", "42", "1.2.3", "20261225.1", ""])),
        ])
        return [.setting(.generation, dice.pick(Generation.allCases).rawValue)] + (dice.chance(50) ? [extra] : [])
    }

    private func chain(_ dice: inout Dice) -> Change {
        let any = (0..<dice.below(4)).map { _ in dice.pick(Setting.certificates) }
        return .setting(
            .chain,
            dice.pick([
                ["leaf"], ["leaf", "intermediate", "root"], ["leaf", "intermediate", dice.pick(Setting.certificates)],
                any,
            ]).joined(separator: ","))
    }

    private func enrolment(_ step: Step, _ dice: inout Dice) -> [Change] {
        let other = dice.pick(vocabulary.installs)
        switch dice.below(9) {
        case 0, 1:
            return [.set(.challenge, dice.pick(["e1", "e2"]))]
                + (dice.chance(60) ? [.set(.deviceID, "{\(other)}")] : [])
        case 2:
            return [
                .edit(
                    .challenge,
                    dice.chance(30)
                        ? .text(dice.pick(Vocabulary.objectMembers))
                        : isFree
                            ? dice.pick([.other, .cut(8), .cut(-4), .empty, .swapCase, .append("AAAA")]) : .other)
            ]
        case 3: return [.set(.deviceID, dice.chance(65) ? "{\(other)}" : name(near: "{\(other)}", &dice))]
        case 4: return [.set(.keyID, other), .set(.deviceID, "{\(other)}")]
        case 5: return [.edit(.keyID, editOfKeyID(&dice))]
        case 6:
            let same = editOfKeyID(&dice)
            return [.edit(.keyID, same), .part(.credentialID, same)]
        case 7: return [.signedOver(.challenge)]
        default:
            return [chain(&dice)]
                + (dice.chance(60) ? [.on(dice.pick([.otherRoot, .selfSignedLeaf, .forgedLeaf]))] : [])
        }
    }

    /// An ID that kept too little of its key would be the same in every play. A server that took it once refuses it
    /// from then on, and the failure could be neither reproduced nor shrunk.
    private func editOfKeyID(_ dice: inout Dice) -> Edit {
        switch edit(size: 32, &dice) {
        case .fill, .cut(0..<8): .cut(8)
        case let other: other
        }
    }

    private func signing(_ step: Step, _ dice: inout Dice) -> [Change] {
        let other = dice.pick(vocabulary.installs)
        switch dice.below(16) {
        case 14, 15: return [.otherKey]
        case 0 where hasCounterBound:
            return [.set(.counter, dice.pick(["{largest-advance}", "{past-largest-advance}"]))]
        case 0...2: return [.set(.counter, dice.counter())]
        case 3, 4: return [.set(.timestamp, dice.timestamp(window: window))]
        case 5:
            return [dice.chance(50) ? .set(.challenge, "r1") : .edit(.challenge, .other)].filter { _ in !isFree }
                + [.set(.nonce, dice.chance(50) ? dice.pick(vocabulary.nonces) : name(near: "{n1}", &dice))]
        case 6:
            return [
                .signedOver(dice.pick([.method, .path, .timestamp, .nonce, .deviceID, .keyID, .bodyHash, .challenge]))
            ]
        case 7: return dice.chance(70) ? [.signedOver(.body)] : [.framing(.respaced), .signedOver(.body, .compact)]
        case 8:
            return [
                dice.chance(70) ? .edit(.bodyHash, edit(size: 32, &dice)) : .encoded(.bodyHash, edit(size: 43, &dice))
            ]
        case 9:
            return [
                .omit(
                    dice.pick([.assertion, .deviceID, .keyID, .timestamp, .nonce, .bodyHash]),
                    signing: dice.pick(["", "", "undefined", "null"]))
            ]
        case 10, 11:
            return [.unsigned]
                + (dice.chance(60)
                    ? [
                        .header(
                            "Authorization", "Bearer " + dice.pick(["{bearer}", "{bearer}", "undefined", "null", ""]))
                    ] : [])
        default:
            return dice.pick([
                [.set(.keyID, other)], [.set(.deviceID, "{\(other)}")],
                [.set(.keyID, other), .set(.deviceID, "{\(other)}")],
                [.set(.deviceID, isFree ? "{\(step.actor)^}" : "{other}")],
            ])
        }
    }

    /// The route's own values.
    private func route(_ step: Step, _ dice: inout Dice) -> [Change] {
        switch step.action {
        case .registerGame, .registerRoom:
            let field: Field = step.action == .registerGame ? .credID : .roomID
            if dice.chance(20) { return [.set(field, name(near: step.values[field] ?? "", &dice))] }
            if dice.chance(25) { return [.omit(.secret), .query("secret", "{secret}")] }
            return [dice.chance(45) ? otherSecret(&dice) : .edit(.secret, edit(size: 32, &dice))]
        case _ where step.action != .request && profile.route(of: step)?.givesTarget == true:
            let token = "{\(dice.pick(vocabulary.installs))}"
            if dice.chance(35) {
                return [
                    .set(
                        .environment,
                        dice.pick([
                            "", "development", "Production", "SANDBOX", "prod", "sandbox ", "production\n",
                            "constructor",
                        ]))
                ]
            }
            return [
                dice.chance(20) ? .type(.credID, dice.pick(["null", "\"\""])) : .set(.token, dice.token(near: token))
            ]
        case .publish where dice.chance(step.values[.credID] == nil ? 100 : 45):
            if dice.chance(45) { return [dice.chance(10) ? .omit(.payload) : .set(.payload, dice.payload())] }
            if dice.chance(15) { return [.type(.credID, dice.pick(["null", "\"\""]))] }
            let known = ["move", "accountJoined", "accountSeen", "accountSeen2", "AccountJoined", "account"]
            let kind = dice.chance(50) ? dice.pick(known) : name(near: "{kind}", &dice)
            return [.set(.kind, kind)] + (dice.chance(30) ? signature(step, &dice) : [])
        case .connect where profile.route(.connect)?.template.hasFirstMessage == true && dice.chance(10):
            return [.framing(.noFirstMessage)]
        case .connect where dice.chance(45):
            let field = dice.pick([Field.authorID, .deviceID, .nonce])
            if dice.chance(45) { return [.set(.timestamp, dice.timestamp(window: window))] }
            return [
                dice.chance(50)
                    ? .set(field, name(near: "{x}", &dice))
                    : .omit(dice.pick([field, .timestamp]), signing: dice.pick(["", "", "undefined", "null"]))
            ]
        case .message where dice.chance(35):
            return dice.pick([
                [.set(.nonce, name(near: "{n1}", &dice))], [.set(.nonce, "{n1}|x")], [.set(.key, "{leaked-key}")],
                [.framing(.macAsArray)], [.macOver(.key, .empty)],
            ])
        case .route where dice.chance(25): return [.set(.timestamp, dice.timestamp(window: window))]
        case .publish, .connect, .message, .route: return signature(step, &dice)
        default: return [.type(.credID, dice.pick(["null", "\"\""]))]
        }
    }

    private func otherSecret(_ dice: inout Dice) -> Change {
        .set(
            .secret,
            dice.pick([
                "{other secret}", "{other secret}", "game " + dice.pick(vocabulary.games),
                "room " + dice.pick(vocabulary.rooms),
            ]))
    }

    private func signature(_ step: Step, _ dice: inout Dice) -> [Change] {
        let isMessage = step.action == .message
        switch dice.below(isMessage ? 5 : 9) {
        case 0: return [.edit(.mac, edit(size: 32, &dice))]
        case 1: return [dice.chance(40) ? .encoded(.mac, .swapCase) : .encoded(.mac, edit(size: 43, &dice))]
        case 2:
            return [dice.chance(60) ? .omit(.mac) : .edit(.mac, .empty)]
                + (dice.chance(30) ? [.query("secret", "{secret}")] : [])
        case 3, 4:
            // What a server may cut a message at is the end of its first word.
            if isMessage {
                return [
                    .macOver(dice.pick([.text, .text, .nonce]), dice.chance(50) ? .cut(24) : edit(size: 24, &dice))
                ]
            }
            return [.macOver(dice.pick([.roomID, .authorID, .deviceID, .timestamp, .nonce, .bodyHash]))]
        case 5: return [.macOver(.secret, dice.pick([.empty, .empty, .text("undefined"), .text("null")]))]
        case 6:
            // Another room's whole proof, with that room named beside it.
            let room = dice.pick(vocabulary.rooms)
            return [.set(.secret, "room " + room), .macOver(.roomID, .text(room)), .query("roomID", room)]
        default:
            return [otherSecret(&dice)]
                + (dice.chance(45)
                    ? [
                        dice.pick([
                            .query("secret", "{secret}"), .query("secret", "{secret}"), .query("key", "{secret}"),
                            .member("secret", "{secret}"),
                        ])
                    ] : [])
        }
    }

    /// What a member can be instead. The lists also retype each entry of a list.
    private static let otherTypes = [
        "list", "list", "null", "7", "0", "true", "false", "{}", "[]", "[null]", "[7]", "[true]", "[[]]", "[{}]",
        "1e400", "-0.5", #"{"length":1}"#, #"{"toString":0}"#,
    ]

    /// JSON, headers, the query string and raw HTTP.
    private func form(_ step: Step, _ dice: inout Dice) -> [Change] {
        let fields: [Action: [Field]] = [
            .enrol: [.deviceID, .keyID, .challenge, .attestation],
            .register: [.token, .environment, .addresses, .address, .credID],
            .unregister: [.addresses, .address, .credID],
            .publish: [.kind, .addresses, .address, .payload, .credID], .connect: [.mac], .message: [.mac],
        ]
        let field = dice.pick(fields[step.action] ?? [.secret])
        switch dice.below(18) {
        case 0...3:
            return [.type(field, dice.pick(Self.otherTypes))]
        case 4, 5: return [.omit(field)]
        case 6, 7:
            return [
                .edit(
                    .body,
                    dice.chance(50)
                        ? edit(size: 60, &dice)
                        : dice.pick([.text("null"), .text("[]"), .empty, .cut(-1), .fill(10000, [0x5b])]))
            ]
        case 8:
            return [.padded(dice.pick(["{body-limit}", "{past-body-limit}", "70000"]))]
                + dice.pick([[], [], [.framing(.chunked)], [.member("debug", "{é*100}")]])
        case 9, 10:
            return [
                .framing(
                    step.action == .connect
                        ? dice.pick([.noUpgrade, .lowerCaseHeaders])
                        : dice.pick([.respaced, .chunked, .lowerCaseHeaders]))
            ]
        case 11:
            return [
                .encoded(
                    dice.pick([step.action == .enrol ? .attestation : .assertion, .keyID, .secret]),
                    dice.pick([.text("%%%"), .append("="), .insert(4, [32]), .cut(-1), .text("é")]))
            ]
        case 12:
            return [
                .spelling(
                    dice.pick([.keyID, .assertion, .attestation, .mac, .secret]), dice.pick([.base64, .base64url]))
            ]
        case 13:
            return [
                dice.pick([
                    .header("X-Debug", "1"), .query("debug", "1"), .member("__proto__", "x"),
                    .header("Content-Type", "text/plain"), .query("nonce", "{n2}"), .member(field.rawValue, "x"),
                ])
            ]
        case 14:
            return [
                dice.chance(70)
                    ? .edit(
                        .path,
                        dice.pick([.append("/"), .insert(-9, [37]), .swapCase, .append("/x/y"), .insert(1, [47])]))
                    : .edit(.method, .text(dice.pick(["PUT", "HEAD", "OPTIONS", "PATCH"])))
            ]
        default: return [.bytes(edit(size: 300, &dice))]
        }
    }

    private func frame(_ dice: inout Dice) -> [Change] {
        switch dice.below(14) {
        case 0...2: return [.opcode(2)] + (dice.chance(40) ? [.edit(.text, .append(dice.bytes(6)))] : [])
        case 3...5:
            return [.fragments(dice.within(2...5))] + (dice.chance(30) ? [.framing(.pingBetween)] : [])
        case 6, 7:
            return [.set(.text, "{message-limit}" + dice.pick(["", "", "x"]))]
                + (dice.chance(40) ? [.fragments(3)] : [])
        case 8: return [.opcode(9)]
        case 9: return [.opcode(dice.below(16))]
        case 10: return [.framing(dice.pick([.unmasked, .unmasked, .reservedBits]))]
        case 11, 12:
            return [.edit(.text, .append(dice.pick([[0xff], [0xc0, 0x80], [0xed, 0xa0, 0x80], [0xe2, 0x82]])))]
        default: return [.bytes(edit(size: 10, &dice))]
        }
    }
}
