import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// The sink as a started server's HTTPS proxy, whose CA the server trusts.
package struct SinkProxy: Sendable {
    let host: String
    let port: Int
    let caPEM: String
    /// The entries of NO_PROXY.
    private let exempt: [String]
    private let environment: [String: String]

    /// `environment` is what the server would have without this. What is in it keeps working, but for an HTTPS proxy.
    package init(host: String, port: Int, authority: TestAuthority, environment: [String: String]) {
        self.host = host
        self.port = port
        self.environment = environment
        caPEM = TLSAuthority(authority).root.pem
        let lists = [environment["NO_PROXY"], environment["no_proxy"], "localhost,127.0.0.1,\(host)"]
        let all = lists.compactMap { $0 }.flatMap { $0.split { $0 == "," || $0.isWhitespace } }.map(String.init)
        exempt = all.indices.filter { !all[..<$0].contains(all[$0]) }.map { all[$0] }
    }

    /// What NO_PROXY exempts, each with its subdomains. For `*` it is empty, which stands for every host.
    var exemptDomains: [String] {
        exempt.map { Upstreams.plainName(String((ServerURL.split($0)?.host ?? $0).drop { "*.".contains($0) })) }
    }

    /// What the server's environment gains. The files that they name are written to the folder.
    package func variables(in folder: TemporaryFolder) throws -> [String: String] {
        var variables: [String: String] = [:]
        // Through the user's own proxy a request would leave the machine. Clients know `*` only where it stands alone.
        for name in ["HTTPS_PROXY", "https_proxy"] { variables[name] = "http://\(ServerURL.bracketed(host)):\(port)" }
        for name in ["NO_PROXY", "no_proxy"] {
            variables[name] = exempt.contains("*") ? "*" : exempt.joined(separator: ",")
        }
        // curl and Deno prefer variables of their own, where the user has set those.
        let preferred = ["CURL_CA_BUNDLE", "DENO_CERT"].filter(environment.keys.contains)
        for name in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] + preferred {
            let trusted = environment[name].flatMap { try? Files.read($0) } ?? []
            variables[name] = try folder.file("intercept/\(name).pem", trusted.text + "\n" + caPEM)
        }
        return variables
    }
}
