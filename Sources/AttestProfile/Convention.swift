/// A habit of the built-in protocol that a sound server need not share. A profile that extends the protocol keeps them.
package enum Convention: CaseIterable, Sendable {
    /// The form of identifiers, device tokens and secrets.
    case identifiers
    /// The names of the headers, the limit on a body, and that a missing field or one of the wrong type is refused.
    case wire
    /// A room's own secret is accepted again, and another gets 409.
    case registrations
    /// A list has up to 100 addresses, anyone may hold one or none, and an install has one token for them all.
    case addresses
    /// The kinds of a publish, the account's scope, and where a push has its kind and its payload.
    case payloads
    /// A challenge lasts until it is used, and a sound request spends its counter even if its route refuses it.
    case spending
    /// A room relays any bytes unchanged and without an echo, answers `ping`, and keeps twins apart.
    case verbatimRooms
    /// A server may do without the push half, the rooms or `/message`. What a user's own profile declares must be there.
    case optionalHalves
}

extension Profile {
    package func keeps(_ convention: Convention) -> Bool { conventions.contains(convention) }
}
