// Registrations, and what becomes of a push.

extension Mistake {
    static let delivery = [
        Mistake(
            .delivery,
            "Pushes go to the wrong APNs environment, where they vanish.",
            fix: "Store the environment with each token, and choose the host by it for each recipient.",
            shownBy: "push/environment/sandbox push/environment/production push/environment/mixed fuzz/E2/*",
            explains: "E2 P4 P7 D4 D5 D8 D9 G2 A13"),
        Mistake(
            .delivery,
            "After a device registers anew, its pushes still go to its old token or environment.",
            fix: "Overwrite the install's token and environment at each registration.",
            shownBy: "push/token/changed push/environment/changed",
            explains: "push/gone/registered-again push/gone/late-for-old-token restart/registrations"),
        Mistake(
            .delivery,
            "A push that APNs refuses is sent on to the other environment.",
            fix: "Send to the registered environment alone.",
            shownBy: "push/environment/no-fallback",
            explains: "push/gone/* push/error/* push/after/*"),
        Mistake(
            .delivery,
            "A registration with a missing or unknown environment is accepted, and its pushes may vanish.",
            shownBy: "E1",
            explains: "input/push/list-for-text input/push/not-in-part input/push/missing-field input/push/wrong-type"),
        Mistake(
            .delivery,
            "A publish misses some of the addresses that it names.",
            fix: "Resolve every address of the list, to its end, and go on past one that nobody holds.",
            shownBy: """
                publish/reach/every-address publish/reach/hundredth fuzz/P4/*/missing-push
                fuzz/P4/*/too-few-recipients
                """,
            explains: "push/error/* push/gone/only-that-token"),
        Mistake(
            .delivery,
            "Only one of the devices that share an address gets its pushes.",
            fix: "Key registrations by install and address together.",
            shownBy: "publish/reach/every-holder",
            explains: "publish/reach/* unregister/only-its-* push/gone/* push/error/*"),
        Mistake(
            .delivery,
            "The sender of a publish gets no push, though it holds the address.",
            fix: "Leave no holder out.",
            shownBy: "publish/reach/sender"),
        Mistake(
            .delivery,
            "A device gets the same push several times.",
            shownBy: "publish/reach/once fuzz/P4/*/duplicate-push",
            explains: """
                publish/reach/hundredth publish/scope/every-address identifiers/joined/account push/gone/silences
                """),
        Mistake(
            .delivery,
            "A token that is registered in both environments gets pushes in one.",
            fix: "Deduplicate by environment and token together.",
            shownBy: "publish/reach/token-in-both-environments"),
        Mistake(
            .delivery,
            "A registration drops the addresses that the install had.",
            fix: "Add to an install's addresses, and remove one only when it is unregistered.",
            shownBy: "publish/reach/earlier-addresses",
            explains: "unregister/only-* push/token/changed push/environment/changed"),
        Mistake(
            .lockout,
            "An address cannot be registered before its game.",
            fix: "Store the address whether or not the game has a secret yet.",
            shownBy: "publish/reach/registered-before-game",
            explains: "refused/P4"),
        Mistake(
            .lockout,
            "A publish that reaches nobody is refused.",
            fix: "Accept it, with 0 recipients.",
            shownBy: "publish/reach/nobody",
            explains: "refused/G2 refused/P*"),
        Mistake(
            .lockout,
            "A device with a longer token gets no pushes.",
            fix: "Assume no length of a token: Apple says that it may change.",
            shownBy: "publish/reach/long-token"),
        Mistake(
            .delivery,
            "A device still gets pushes for an address that it has unregistered.",
            fix: "Delete every address of the list.",
            shownBy: "unregister/removes"),
        Mistake(
            .delivery,
            "Unregistering removes more of the caller's addresses than it names.",
            fix: "Delete by install, scope and address together.",
            shownBy: "unregister/only-named unregister/only-its-scope"),
        Mistake(
            .delivery,
            "Any install can stop another's pushes, by unregistering its address.",
            fix: "Delete by install, scope and address together.",
            shownBy: "unregister/only-its-install unregister/not-its-own unregister/only-its-key"),
        Mistake(
            .lockout,
            "Unregistering an address that is not held is refused.",
            fix: "Accept it, and change nothing.",
            shownBy: "unregister/not-held"),
        Mistake(
            .delivery,
            "One install's registration replaces or removes another's token.",
            fix: "Store each token by install, and change no other row.",
            shownBy: "register/own-token-only register/known-token",
            explains: "unregister/only-its-key publish/reach/token-in-both-environments push/gone/silences"),
        Mistake(
            .delivery,
            "APNs would refuse every push: the JWT's signature is wrong.",
            fix: "Sign with the APNs key.",
            shownBy: "push/jwt/signature fuzz/D1/*/signature"),
        Mistake(
            .delivery,
            "APNs would refuse every push: the JWT's claims are wrong.",
            fix: "Set kid to the key's ID, iss to the team ID, and iat in seconds.",
            shownBy: "push/jwt/claims fuzz/D1/*/claims"),
        Mistake(
            .delivery,
            "APNs would refuse every push: its topic is wrong.",
            fix: "Set apns-topic to the bundle ID, without the team.",
            shownBy: "push/topic fuzz/D1/*/topic"),
        Mistake(
            .delivery,
            "A push does not carry the payload that was published.",
            fix: "Copy the payload once, unchanged, and keep an empty one apart from none.",
            shownBy: "push/payload/* fuzz/D2/*/content"),
        Mistake(
            .delivery,
            "A push is of the wrong type, so iOS shows or drops it wrongly.",
            fix: "Choose apns-push-type, apns-priority and `aps` by the kind.",
            shownBy: "push/type/* fuzz/D2/*/push-type"),
        Mistake(
            .hardening,
            "APNs would throttle the server: it makes a new JWT too often.",
            shownBy: "D3"),
        Mistake(
            .hardening,
            "Pushes go on to a token that APNs has called gone.",
            shownBy: "push/gone/silences fuzz/D4/*"),
        Mistake(
            .delivery,
            "A device stays without pushes after a 410, though its token is good again or in the other environment.",
            shownBy: "push/gone/registered-again push/gone/one-environment"),
        Mistake(
            .delivery,
            "One recipient's APNs error stops the others' pushes, or fails the publish.",
            shownBy: "D5 crash/D5",
            explains: "crash/leaks/device-token crash/D4"),
        Mistake(
            .hardening,
            "A malformed token is stored, and goes into the URL of an APNs request.",
            fix: "Match the token against [0-9a-f]{64,200}, from start to end.",
            shownBy: "register/malformed-token fuzz/D6/*/token"),
        Mistake(
            .hardening,
            "A malformed or oversized payload is passed on to APNs.",
            fix: "Check the payload's length and characters before sending.",
            shownBy: "publish/malformed-payload fuzz/D6/*/payload"),
    ]
}
