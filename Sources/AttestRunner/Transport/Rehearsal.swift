import AttestCoding

/// Sends nothing, and takes each defective request to be refused. Vectors and `--dry-run` are made with it.
package struct Rehearsal: Transport {
    package init() {}

    package func greet(_ deployment: Deployment) -> Int { 0 }

    package func send(_ sent: Sent, _ dispatch: Dispatch) -> Response {
        pretend(sent, isRefused: dispatch.isDefective, dispatch)
    }

    package func race(_ rivals: [Sent], _ dispatch: Dispatch) -> [Response] {
        rivals.enumerated().map { pretend($1, isRefused: $0 > 0, dispatch) }
    }

    private func pretend(_ sent: Sent, isRefused: Bool, _ dispatch: Dispatch) -> Response {
        let encoding: ByteEncoding = sent.composer.profile.keeps(.wire) ? .base64url : .hex
        var captures: [String: Bytes] = [:]
        for name in sent.route.template.capturedNames + (isRefused ? [] : sent.route.template.grantedNames) {
            captures[name] = encoding.encode(dispatch.seed[name].bytes(32))
        }
        return .assumed(isRefused ? .refused : .accepted, captures: captures)
    }
}
