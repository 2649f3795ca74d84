import AttestCoding
import AttestNet

/// A value that a request carries, with the values inside it.
struct Part: Sendable {
    enum Area: String {
        case path, query, header, body
    }

    enum Form: Equatable {
        case text
        /// A JSON number, boolean or null.
        case constant(JSON)
        case list, object
        /// Text that holds its one part: JSON as it is, or JSON or other text in base64.
        case wrapping(isEncoded: Bool)
        /// Text whose parts stand between these bytes.
        case joined(UInt8)
        case fields(isMultipart: Bool)
        case file(name: String?, type: String?)
    }

    private static let deepestText = 4
    private static let mostPieces = 16
    private static let longestSplit = 16 << 10

    let area: Area
    /// Its own name, or that of the nearest thing around it which has one.
    let name: String
    /// Tells it from every other part of its request, and is the same in another request of the same shape.
    let place: String
    let bytes: Bytes
    private(set) var form = Form.text
    private(set) var parts: [Part] = []

    /// Itself, and all that it holds at any depth.
    var all: [Part] { [self] + parts.flatMap(\.all) }

    static func all(of request: HTTPRequest) -> [Part] {
        let segments = request.path.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
        let path = zip(segments, segments.dropFirst()).enumerated().map { index, pair in
            Part(
                .path, pair.0, at: "path \(index + 1)", text: pair.1.bytes.percentDecoded ?? pair.1.bytes,
                depth: deepestText)
        }
        let headers = request.headers.fields.map { FormField(name: $0.name, value: $0.value.bytes) }
        return path + parts(of: request.queryFields, in: .query) + parts(of: headers, in: .header)
            + (request.body.isEmpty ? [] : [body(of: request)])
    }

    private static func body(of request: HTTPRequest) -> Part {
        if let json = container(in: request.body) {
            return Part(.body, "body", at: "body", json: json, spelled: request.body, depth: 0)
        }
        guard let fields = request.formFields else {
            return Part(.body, "body", at: "body", text: request.body, depth: 0)
        }
        var whole = Part(.body, "body", at: "body", text: request.body, depth: deepestText)
        whole.form = .fields(isMultipart: request.isMultipart)
        whole.parts = parts(of: fields, in: .body)
        return whole
    }

    private static func parts(of fields: [FormField], in area: Area) -> [Part] {
        var uses: [String: Int] = [:]
        return fields.filter { area == .header || !$0.name.bytes.isOpaque }.map { field in
            let name = area == .header ? field.name.lowercased() : field.name
            uses[name, default: 0] += 1
            let place = "\(area) \(name)" + (uses[name] == 1 ? "" : " \(uses[name] ?? 0)")
            guard field.filename != nil || field.type != nil else {
                return Part(area, field.name, at: place, text: field.value, depth: 0)
            }
            var file = Part(area, field.name, at: place + " file", text: [], depth: deepestText)
            file.form = .file(name: field.filename, type: field.type)
            file.parts = [Part(area, field.name, at: place, text: field.value, depth: 0)]
            return file
        }
    }

    private static func container(in text: Bytes) -> JSON? {
        text.first { !$0.isSpace }?.isOne(of: "{[") == true ? try? JSON(parsing: text) : nil
    }

    private init(_ area: Area, _ name: String, at place: String, json: JSON, spelled: Bytes? = nil, depth: Int) {
        if let text = json.string {
            self.init(area, name, at: place, text: text.bytes, depth: depth)
            return
        }
        self.init(area, name, at: place, text: spelled ?? json.compact, depth: Self.deepestText)
        if let members = json.members {
            form = .object
            // A key that is itself a token must reach neither a profile nor a message.
            parts = members.filter { !$0.key.bytes.isOpaque }.map {
                Part(area, $0.key, at: "\(place).\($0.key)", json: $0.value, depth: depth)
            }
        } else if let items = json.array {
            form = .list
            parts = items.enumerated().map { Part(area, name, at: "\(place).\($0)", json: $1, depth: depth) }
        } else {
            form = .constant(json)
        }
    }

    private init(_ area: Area, _ name: String, at place: String, text: Bytes, depth: Int) {
        self.area = area
        self.name = name
        self.place = place
        bytes = text
        guard depth < Self.deepestText, text.count >= 8, !text.isJWT else { return }
        let decoded = text.isHex ? nil : ByteEncoding.base64.decode(text).flatMap { $0.isPrintable ? $0 : nil }
        if let json = Self.container(in: decoded ?? text) {
            form = .wrapping(isEncoded: decoded != nil)
            parts = [Part(area, name, at: place + " inside", json: json, spelled: decoded ?? text, depth: depth + 1)]
        } else if let decoded, decoded.count >= 12 {
            form = .wrapping(isEncoded: true)
            parts = [Part(area, name, at: place + " inside", text: decoded, depth: depth + 1)]
        } else if text.count <= Self.longestSplit, !text.isOpaque, text.isPrintable {
            split(depth: depth)
        }
    }

    /// As in `Bearer x`, `id:signature`, `key="x", sig="y"` or a URL.
    private mutating func split(depth: Int) {
        let content = bytes.dropLast(bytes.reversed().prefix { $0 == UInt8(ascii: "=") }.count)
        guard let separator = "\n ,;|?&=\":./".utf8.first(where: content.contains) else { return }
        let isAssignment = separator == UInt8(ascii: "=")
        let pieces = bytes.split(
            separator: separator, maxSplits: isAssignment ? 1 : Self.mostPieces, omittingEmptySubsequences: false)
        form = .joined(separator)
        parts = pieces.enumerated().map { [area, name, place] index, piece in
            let own = isAssignment ? (index == 0 ? "" : pieces[0].text) : name
            // Each split takes one separator away, so only the rest of a long text could go on for long.
            return Part(
                area, own, at: "\(place) piece \(index + 1)", text: Bytes(piece),
                depth: index < Self.mostPieces ? depth : depth + 1)
        }
    }
}
