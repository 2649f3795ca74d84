import AttestMint
import AttestSystem

// Prints how many attestations, and how many assertions, one thread mints in a second.

func rate(_ body: (Int) -> Void) -> Int {
    let (start, end) = (Deadline(in: 0), Deadline(in: 2))
    var count = 0
    while !end.hasPassed {
        body(count)
        count += 1
    }
    return Int(Double(count) / start.elapsed)
}

let (authority, appID, hash) = (TestAuthority(seed: 1), "ABCDE12345.com.example.app", [UInt8](repeating: 7, count: 32))
// Each attestation is for a new key, as in a run, and includes its receipt.
let attestations = rate {
    _ = FakeDevice(appID: appID, authority: authority, seed: UInt64($0)).attest(clientDataHash: hash)
}
var device = FakeDevice(appID: appID, authority: authority, seed: 0)
let assertions = rate { _ in _ = device.assert(clientDataHash: hash) }
print(attestations, assertions)
