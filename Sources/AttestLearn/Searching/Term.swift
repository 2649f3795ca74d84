import AttestCoding
import AttestProfile

/// One value in one form, which may be a part of what an app signs.
struct Term: Sendable {
    let expression: Expression
    let bytes: Bytes
    /// How unlikely it is: each step halves the chance. The search tries the cheapest formulas first.
    let cost: Int
    /// What it costs to have it in a long formula, and to leave it out. Nil if it is tried only in short ones.
    var inLong: (with: Int, without: Int)?
    /// Whether a long formula usually starts with it.
    var leads = false
    /// Whether an app might give it to its device as the hash.
    var mayBeHash = false
}
