import AttestCoding
import AttestSystem

extension Connection {
    /// Answers HTTP/1.1 requests until the peer is done. A handler that returns nil has taken the connection over.
    package func serveHTTP(bodyLimit: Int, malformedStatus: Int = 400, _ handler: (HTTPRequest) -> HTTPResponse?) {
        while (try? reader.peek(1, until: Deadline(in: 75))) != nil {
            let deadline = Deadline(in: 30)
            var (reply, method) = (HTTPResponse(malformedStatus, json: ["error": "malformed-http"]), "")
            reply.keepsAlive = false
            do {
                var (request, keepsAlive) = try reader.requestHead(until: deadline)
                if request.headers.lists("100-continue", in: "Expect") {
                    try write("HTTP/1.1 100 Continue\r\n\r\n".bytes, until: deadline)
                }
                request.body = try reader.requestBody(request.headers, limit: bodyLimit, until: deadline)
                guard let answer = Threads.releasingTemporaries({ handler(request) }) else { return }
                keepsAlive = keepsAlive && answer.keepsAlive
                (reply, method) = (answer, request.method)
                reply.keepsAlive = keepsAlive
            } catch NetError.tooLarge {
                reply = HTTPResponse(413, json: ["error": "too-large"])
                reply.keepsAlive = false
            } catch NetError.malformed {
                // The reply above stands.
            } catch {
                return
            }
            guard (try? write(reply.serialized(withBody: method != "HEAD"), until: deadline)) != nil else { return }
            if !reply.keepsAlive { return closeGently() }
        }
    }
}
