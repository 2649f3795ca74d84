// Mistakes in what a restart keeps.

extension Fault {
    package static let installsInMemory = Fault("installs-in-memory", .t1, "Enrolled keys are lost in a restart.")
    package static let countersInMemory = Fault("counters-in-memory", .t1, "Counters are lost in a restart.")
    package static let secretsInMemory = Fault("secrets-in-memory", .t1, "Game and room secrets are lost in a restart.")
    package static let addressesInMemory = Fault(
        "addresses-in-memory", .t1, "Registered addresses are lost in a restart.")
    package static let deletionsInMemory = Fault(
        "deletions-in-memory", .t1, "Deleted addresses come back after a restart.")
    package static let spentChallengesInMemory = Fault(
        "spent-challenges-in-memory", .t2, "Spent challenges come back after a restart.")
    package static let noncesInMemory = Fault("nonces-in-memory", .t2, "Spent nonces are lost in a restart.")

    static let restarts: [Fault] = [
        installsInMemory, countersInMemory, secretsInMemory, addressesInMemory, deletionsInMemory,
        spentChallengesInMemory, noncesInMemory,
    ]
}
