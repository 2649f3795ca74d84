// Registrations, and what becomes of a push.

extension Mistake {
    static let pushes = [
        delivery(
            "Pushes go to the wrong APNs environment, where they vanish.",
            fix: "Store the environment with each token, and choose the host by it for each recipient.",
            shownBy: [.eachEnvironment],
            explains: .rules(.e2, .p4, .p7, .d4, .d5, .d8, .d9, .g2, .a13)),
        delivery(
            "After a device registers anew, its pushes still go to its old token or environment.",
            fix: "Overwrite the install's token and environment at each registration.",
            shownBy: [.changedTarget],
            explains: [.goneTokenAgain, .lateGoneOfOldToken, .addressAfterRestart]),
        delivery(
            "A push that APNs refuses is sent on to the other environment.",
            fix: "Send to the registered environment alone.",
            shownBy: [.refusedEnvironment],
            explains: [
                .goneToken, .goneTokenAgain, .goneInOneEnvironment, .errorOfOneRecipient, .passingError,
                .endedConnection, .stalledPush, .expiredJWT,
            ], .rules(.d9)),
        delivery(
            "A registration with a missing or unknown environment is accepted, and its pushes may vanish.",
            shownBy: .rules(.e1),
            explains: [.pushFieldOfWrongType, .entryOfWrongType, .missingPushField]),
        delivery(
            "A publish misses some of the addresses that it names.",
            fix: "Resolve every address of the list, to its end, and go on past one that nobody holds.",
            shownBy: [.severalAddresses, .hundredthAddress],
            explains: [.errorOfOneRecipient, .errorOfRequest, .passingError, .goneBesideOthers]),
        delivery(
            "Only one of the devices that share an address gets its pushes.",
            fix: "Key registrations by install and address together.",
            shownBy: [.severalHolders],
            explains: [
                .severalAddresses, .hundredthAddress, .severalHolders, .sendersOwnAddress, .holderOfSeveralAddresses,
                .tokenInBothEnvironments, .earlierAddresses, .addressBeforeGame, .unheldAddress, .longToken,
                .deletionInOtherScope, .deletionByOtherInstall, .deletionByOtherKey, .goneToken, .goneTokenAgain,
                .goneInOneEnvironment, .errorOfOneRecipient, .passingError,
            ], .rules(.d9)),
        delivery(
            "Of the devices that register one address at the same moment, some are lost.",
            fix: "Give each holder a row or a key of its own. Do not read a list of them, add one and write it back.",
            shownBy: [.racedHolders]),
        delivery(
            "The sender of a publish gets no push, though it holds the address.",
            fix: "Leave no holder out.",
            shownBy: [.sendersOwnAddress]),
        delivery(
            "A device gets the same push several times.",
            shownBy: [.holderOfSeveralAddresses],
            explains: [.hundredthAddress, .addressesOfSeveralScopes, .joinedAccount, .goneToken]),
        delivery(
            "A token that is registered in both environments gets pushes in one.",
            fix: "Deduplicate by environment and token together.",
            shownBy: [.tokenInBothEnvironments]),
        delivery(
            "A registration drops the addresses that the install had.",
            fix: "Add to an install's addresses, and remove one only when it is unregistered.",
            shownBy: [.earlierAddresses],
            explains: [
                .deletionInOtherScope, .deletionByOtherInstall, .deletionByOtherKey, .deletionOfOtherAddress,
                .changedTarget,
            ]),
        lockout(
            "An address cannot be registered before its game.",
            fix: "Store the address whether or not the game has a secret yet.",
            shownBy: [.addressBeforeGame],
            explains: .refused(.rules(.p4))),
        lockout(
            "A publish that reaches nobody is refused.",
            fix: "Accept it, with 0 recipients.",
            shownBy: [.unheldAddress],
            explains: .refused(.pushRoutes, .rules(.g2))),
        lockout(
            "A device with a longer token gets no pushes.",
            fix: "Assume no length of a token: Apple says that it may change.",
            shownBy: [.longToken]),
        delivery(
            "A device still gets pushes for an address that it has unregistered.",
            fix: "Delete every address of the list.",
            shownBy: [.deletion]),
        delivery(
            "Unregistering removes more of the caller's addresses than it names.",
            fix: "Delete by install, scope and address together.",
            shownBy: [.deletionOfOtherAddress, .deletionInOtherScope]),
        delivery(
            "Any install can stop another's pushes, by unregistering its address.",
            fix: "Delete by install, scope and address together.",
            shownBy: [.deletionByOtherInstall, .deletionByOtherKey]),
        lockout(
            "Unregistering an address that is not held is refused.",
            fix: "Accept it, and change nothing.",
            shownBy: [.deletionOfUnheldAddress]),
        delivery(
            "One install's registration replaces or removes another's token.",
            fix:
                "Store each token by install, and change no other row. If a token is meant to move, declare policies.tokenFollowsLastInstall.",
            shownBy: [.tokenOfOtherKey, .knownToken],
            explains: [.deletionByOtherKey, .tokenInBothEnvironments, .goneToken]),
        delivery(
            "APNs would refuse every push: the JWT's signature is wrong.",
            fix: "Sign with the APNs key.",
            shownBy: [.jwtSignature]),
        delivery(
            "APNs would refuse every push: the JWT's claims are wrong.",
            fix: "Set kid to the key's ID, iss to the team ID, and iat in seconds.",
            shownBy: [.jwtClaims]),
        delivery(
            "APNs would refuse every push: its topic is wrong.",
            fix: "Set apns-topic to the bundle ID, without the team.",
            shownBy: [.topic]),
        delivery(
            "A push does not carry the payload that was published.",
            fix: "Copy the payload once, unchanged, and keep an empty one apart from none.",
            shownBy: [.payload]),
        delivery(
            "A push is of the wrong type, so iOS shows or drops it wrongly.",
            fix: "Choose apns-push-type, apns-priority and `aps` by the kind.",
            shownBy: [.pushType], explains: [.backgroundPriority]),
        hardening("A background push states no priority, so APNs takes 10.", shownBy: [.backgroundPriority]),
        delivery(
            "Long text is accepted, and makes a push that APNs refuses.",
            fix: "Measure the finished JSON in bytes, and refuse or shorten what is over 4,096.",
            shownBy: [.oversizedPush],
            explains: [.malformedPayload]),
        hardening("APNs would throttle the server: it makes a new JWT too often.", shownBy: .rules(.d3)),
        hardening("Pushes go on to a token that APNs has called gone.", shownBy: [.goneToken]),
        delivery(
            "A device stays without pushes after a 410, though its token is good again or in the other environment.",
            shownBy: [.goneTokenAgain, .goneInOneEnvironment]),
        delivery(
            "One recipient's APNs error stops the others' pushes, or fails the publish.",
            shownBy: .rules(.d5),
            explains: .crashed([.tokenInErrorReply], .rules(.d4))),
        hardening(
            "A malformed token is stored, and goes into the URL of an APNs request.",
            fix: "Match the token against [0-9a-f]{64,200}, from start to end.",
            shownBy: [.malformedToken]),
        hardening(
            "A malformed or oversized payload is passed on to APNs.",
            fix: "Check the payload's length and characters before sending.",
            shownBy: [.malformedPayload]),
    ]
}
