import AttestCoding
import AttestSystem

// What can be learnt of a server without knowing its routes.

extension HTTPClient {
    package func get(_ path: String, at url: ServerURL, until deadline: Deadline) throws -> HTTPResponse {
        let request = HTTPRequest(
            "GET", url.prefix + path,
            headers: ["Host": url.authority, "User-Agent": "attestcheck", "Connection": "close"])
        return try send(request.serialized(), method: "GET", to: url, reusing: false, until: deadline)
    }

    /// Whether a program attends to the port's connections. The system accepts one for a program that is hung, or is
    /// still loading, but only the program ends one whose client has finished. This needs no route that answers.
    package func isAttended(_ url: ServerURL, until deadline: Deadline) throws -> Bool {
        let connection = try Connection.open(url, trust: trust, until: deadline)
        connection.finishSending()
        return connection.hasInput(until: deadline)
    }

    package func speaksHTTP2(_ url: ServerURL, until deadline: Deadline) -> Bool {
        let request = HTTPRequest("GET", url.prefix + "/", headers: ["User-Agent": "attestcheck"])
        return (try? HTTP2Line(to: url, trust: trust, until: deadline).send(request, until: deadline)) != nil
    }
}
