import AttestCoding
import AttestMint
import AttestNet
import AttestVerify

/// Stands in for the service that swaps a receipt for one with Apple's fraud-risk metric.
package struct ReceiptService: Sendable {
    /// A refusal, as Apple's documentation lists it.
    package struct Objection: Error, Sendable {
        package let status: Int
        package let reason: String
        /// What is wrong, in more words than Apple gives.
        package var detail: String?
    }

    package static let path = "/v1/attestationData"
    package static let metrics = 0...1_000_000
    /// The refusals that do not follow from the request, and that a test can therefore ask for.
    package static let outages = [
        404: "No Data Found", 429: "Too Many Requests", 500: "Server Error", 503: "Service Unavailable",
    ]

    /// For how long after an attestation Apple keeps its data, as an engineer says in thread 748312 of Apple's forums.
    private static let retention = 30 * 86400

    private let account: DeveloperAccount
    private let authority: TestAuthority
    /// How many keys the device is said to have attested in the last 30 days.
    package var metric: Int
    /// One of `outages`, with which every sound request is refused.
    package var outage: Int?

    package init(account: DeveloperAccount, authority: TestAuthority, metric: Int) {
        self.account = account
        self.authority = authority
        self.metric = metric
    }

    package func answer(_ visit: Visit) -> (reply: HTTPResponse, objection: Objection?) {
        do {
            let receipt = try soundReceipt(in: visit)
            if let outage { throw Objection(status: outage, reason: Self.outages[outage] ?? "") }
            let refreshed = authority.receipt(refreshing: receipt.fields, metric: metric, at: Int(visit.arrival))
            return (HTTPResponse(200, headers: ["Content-Type": "text/plain"], body: refreshed.base64.bytes), nil)
        } catch {
            let objection = error as? Objection ?? Objection(status: 400, reason: "Bad Payload", detail: "\(error)")
            var reply = HTTPResponse(objection.status, reason: objection.reason)
            if objection.status != 304 {
                reply.headers["Content-Type"] = "application/json"
                reply.body = (["reason": .string(objection.reason)] as JSON).compact
            }
            return (reply, objection)
        }
    }

    private func soundReceipt(in visit: Visit) throws -> Receipt {
        func require(_ isMet: Bool, _ status: Int, _ reason: String, _ detail: @autoclosure () -> String) throws {
            guard isMet else { throw Objection(status: status, reason: reason, detail: detail()) }
        }
        try require(visit.request.method == "POST", 405, "Method Not Allowed", "the method is not POST")
        // Apple's example sends the JWT alone, and its other services take `Bearer` before it.
        let token = account.token(bearing: visit) ?? account.token(visit.request.headers["authorization"] ?? "")
        let flaw = token.signatureFlaw ?? token.claimsFlaw(at: visit.arrival)
        try require(flaw == nil, 401, "Unauthorized", flaw ?? "")

        guard let bytes = Bytes(base64: visit.request.body.filter { !$0.isSpace }.text), !bytes.isEmpty else {
            throw InputError("the body is not a receipt in base64")
        }
        let now = Int(visit.arrival)
        let receipt = try Receipt(bytes, signedUnder: authority.receiptChain[2].certificate, at: now)
        func time(_ field: Int) -> Int? { receipt[field].flatMap { CivilTime.seconds(iso8601: $0.text) } }
        let appID = receipt[2]?.text ?? ""
        let environment = receipt[7]?.text ?? ""
        try require(
            appID.hasPrefix(account.appIDPrefix + "."), 401, "Unauthorized",
            "the receipt is for another team's \(appID)")
        try require(
            environment == visit.environment, 400, "Incorrect Environment", "the receipt is for \(environment)")
        try require(time(19) ?? now <= now, 304, "Not Modified", "the receipt's not-before time has not come")
        // A leaf is valid from a day before its attestation.
        let leafStart = receipt[3].flatMap(CertificateFields.init)?.validity.first.flatMap(CivilTime.seconds(utcTime:))
        let age = now - (leafStart ?? now) - 86400
        try require(age <= Self.retention, 404, "No Data Found", "the key was attested over 30 days ago")
        return receipt
    }
}
