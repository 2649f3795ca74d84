extension Rule {
    /// The part of the rule that is the protocol's own habit, and is demanded only under a profile that extends it.
    package var convention: String? {
        switch self {
        case .g3, .g4, .p5, .p6, .p8, .r8, .l2: "All of it."
        case .g1: "That a push route refuses a missing field, or one of the wrong type."
        case .g2: "The form of identifiers, and their case."
        case .p4: "The length of a list, and of a token."
        case .d2: "All but that a push is JSON of 4,096 bytes or less, with its payload somewhere in it."
        case .d6: "The form of a payload, and how short a token may be."
        case .r1: "The 409, and that the first secret is accepted again."
        case .l1: "All but that a message reaches the room's other peers."
        case .l4: "The size limit."
        default: nil
        }
    }
}
