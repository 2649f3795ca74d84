import AttestCoding
import AttestNet
import AttestSystem

/// One request and its reply, as a proxy recorded them.
struct Entry: Sendable {
    /// Its place in the file, from 1.
    let number: Int
    let time: Int?
    let server: ServerURL
    let request: HTTPRequest
    /// False where the recording tool dropped the request's body.
    let isWhole: Bool
    let reply: HTTPResponse

    var isAccepted: Bool { [101, 304].contains(reply.status) || reply.status / 100 == 2 }
}

/// Reads the HTTP Archive format, with the habits of the tools that write it.
package enum HARFile {
    package static let maximumSize = 512 << 20
    /// A browser nests the stack of each asynchronous call that led to a request.
    static let maximumDepth = 500

    static func entries(in content: Bytes, file: String) throws -> [Entry] {
        let listed: [JSON]?
        do {
            let json = try JSON(parsingEscapedBytes: content.withoutByteOrderMark, maximumDepth: maximumDepth)
            listed = json["log"]?["entries"]?.array
        } catch {
            throw InputError("\(file) cannot be read as a HAR file: \(error). Export the session as HAR.")
        }
        guard let listed else { throw InputError("\(file) is no HAR file: it has no list at log.entries") }
        let entries = listed.enumerated().compactMap { entry($1, number: $0 + 1) }
        guard entries.allSatisfy({ $0.time != nil }) else { return entries }
        // Some tools save the newest first. Within one second, that is told from the order of the whole file.
        let isReversed = (entries.first?.time ?? 0) > (entries.last?.time ?? 0)
        return (isReversed ? entries.reversed() : entries).sorted { ($0.time ?? 0) < ($1.time ?? 0) }
    }

    private static func entry(_ json: JSON, number: Int) -> Entry? {
        guard let sent = json["request"], let method = sent["method"]?.string?.uppercased(),
            !["CONNECT", "OPTIONS"].contains(method), let (server, target) = sent["url"]?.string.flatMap(split)
        else { return nil }
        var request = HTTPRequest(method, target, headers: headers(of: sent))
        let size = request.headers["Content-Length"].flatMap { Int($0) } ?? sent["bodySize"]?.int ?? -1
        if request.headers["Content-Type"] == nil, let type = sent["postData"]?["mimeType"]?.string, !type.isEmpty {
            request.headers["Content-Type"] = type
        }
        request.body =
            bytes(of: sent["_content"], size: size) ?? bytes(of: sent["postData"], size: size)
            ?? (request.isMultipart ? [] : form(of: sent["postData"]?["params"]?.array ?? [], size: size))
        let content = json["response"]?["content"]
        let reply = HTTPResponse(
            json["response"]?["status"]?.int ?? 0, headers: headers(of: json["response"]),
            body: bytes(of: content, size: content?["size"]?.int ?? -1) ?? [])
        return Entry(
            number: number, time: json["startedDateTime"]?.string.flatMap(CivilTime.seconds(iso8601:)), server: server,
            request: request, isWhole: size <= 0 || !request.body.isEmpty, reply: reply)
    }

    private static func split(_ url: String) -> (ServerURL, target: String)? {
        let bytes = url.cut(at: "#").head.bytes
        guard let start = bytes.find("://".bytes).map({ $0 + 3 }) else { return nil }
        let end = bytes[start...].firstIndex { $0.isOne(of: "/?") } ?? bytes.count
        let host = bytes[start..<end].split { $0.isOne(of: "@") }.last ?? []
        let target = bytes[end...].text
        return (try? ServerURL(bytes[..<start].text + host.text)).map {
            ($0, (target.hasPrefix("/") ? "" : "/") + target)
        }
    }

    /// Without HTTP/2's pseudo-headers.
    private static func headers(of message: JSON?) -> Headers {
        var headers = Headers()
        for field in message?["headers"]?.array ?? [] {
            guard let name = field["name"]?.string, !name.isEmpty, !name.hasPrefix(":") else { continue }
            headers.add(name, field["value"]?.string ?? "")
        }
        return headers
    }

    /// Text may be base64, UTF-8 with escaped bytes, or Latin-1. Only the true size tells the last two apart.
    private static func bytes(of content: JSON?, size: Int) -> Bytes? {
        guard let text = content?["text"]?.string, !text.isEmpty else { return nil }
        if content?["encoding"] == "base64" { return ByteEncoding.base64.decode(text.bytes.filter { !$0.isSpace }) }
        guard text.utf8.contains(where: { $0 > 127 }) else { return text.bytes }
        let scalars = text.unicodeScalars
        if scalars.count == size, scalars.allSatisfy({ $0.value < 256 }) { return scalars.map { UInt8($0.value) } }
        return scalars.flatMap {
            $0.value >= JSON.escapedBytes ? [UInt8(truncatingIfNeeded: $0.value)] : Bytes($0.utf8)
        }
    }

    /// A form of which only the fields were saved. Its size tells how it spelled a space.
    private static func form(of parameters: [JSON], size: Int) -> Bytes {
        let text = parameters.map { parameter in
            ["name", "value"].map { (parameter[$0]?.string ?? "").bytes.percentEncoded.text }.joined(separator: "=")
        }.joined(separator: "&")
        return (text.utf8.count > size && size > 0 ? text.substituting("%20", with: "+") : text).bytes
    }
}
