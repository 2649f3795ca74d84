// What lets one user's values be taken for another's.

extension Mistake {
    static let users = [
        user(
            "One user can read, change or end what belongs to another.",
            fix:
                "Find each object or token by its ID and its owner together. If the route shares on purpose, say `shared: true` in the profile.",
            shownBy: [.propertyOfOtherUser]),
        user(
            "After two requests at once, one install's key opens another's account.", shownBy: [.mixedKeys],
            explains: [.mixedCounters]),
        user("After two requests at once, one install has another's counter.", shownBy: [.mixedCounters]),
        lockout(
            "After two requests at once, an install is refused: it has another's key or counter.",
            shownBy: .refused([.mixedCounters])),
        observer(
            "A signed request can be turned on another object, by an ID in its query.",
            fix: "Take each ID from the signed path alone, and do not merge the query into the route's parameters.",
            shownBy: [.overriddenObject]),
        delivery(
            "A token that has a new owner still gets the earlier install's pushes.",
            fix: "When a token is registered, take it from every other install, in both environments.",
            shownBy: [.tokenOfEarlierInstall]),
        hardening("One install's credential works beside another's assertion.", shownBy: [.credentialOfOtherUser]),
        hardening(
            "A key that one login has enrolled can be enrolled under another.",
            fix: "Store the account with the key, and refuse the key for any other.", shownBy: [.keyOfOtherLogin]),
        hardening("A member of a room can speak under another's name.", shownBy: [.otherAuthor]),
    ]
}
