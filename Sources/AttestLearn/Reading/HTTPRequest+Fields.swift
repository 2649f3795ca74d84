import AttestCoding
import AttestNet

/// A parameter of a query or a form, or a part of a multipart body.
struct FormField {
    let name: String
    let value: Bytes
    var filename: String?
    var type: String?
}

extension HTTPRequest {
    var isMultipart: Bool { headers["Content-Type"]?.lowercased().hasPrefix("multipart/form-data") == true }

    var queryFields: [FormField] { Self.fields(of: (target.cut(at: "?").tail ?? "").bytes) }

    /// Nil if its body is no form. URLSession calls a body a form unless it is told otherwise, so JSON is none.
    var formFields: [FormField]? {
        if isMultipart { return multipartFields }
        let isForm = headers["Content-Type"]?.lowercased().hasPrefix("application/x-www-form-urlencoded") == true
        return isForm && body.isUTF8 && body.contains(UInt8(ascii: "=")) && body.first?.isOne(of: "{[") == false
            ? Self.fields(of: body) : nil
    }

    private static func fields(of text: Bytes) -> [FormField] {
        func decoded(_ part: String) -> Bytes {
            // Many apps leave the plus signs of base64 as they are.
            let isBase64 = part.utf8.count > 24 && (part.hasSuffix("=") || part.hasSuffix("%3D") || part.contains("/"))
            let spaced = (isBase64 ? part : part.substituting("+", with: " ")).bytes
            return spaced.percentDecoded ?? spaced
        }
        return text.split(separator: UInt8(ascii: "&")).map { pair in
            let (name, value) = pair.text.cut(at: "=")
            return FormField(name: decoded(name).text, value: decoded(value ?? ""))
        }
    }

    private var multipartFields: [FormField]? {
        guard let boundary = Self.parameter("boundary", of: headers["Content-Type"]) else { return nil }
        let (text, mark) = ("\r\n".bytes + body, "\r\n--\(boundary)".bytes)
        var fields: [FormField] = []
        var start = text.find(mark)
        while let opening = start, let end = text.find(mark, from: opening + mark.count),
            let gap = text.find("\r\n\r\n".bytes, from: opening + mark.count), gap + 4 <= end
        {
            var head = Headers()
            for line in text[opening + mark.count..<gap].split(whereSeparator: { $0.isOne(of: "\r\n") }) {
                let (name, value) = line.text.cut(at: ":")
                head.add(name, value?.trimmed ?? "")
            }
            let disposition = head["Content-Disposition"]
            fields.append(
                FormField(
                    name: Self.parameter("name", of: disposition) ?? "", value: Bytes(text[gap + 4..<end]),
                    filename: Self.parameter("filename", of: disposition), type: head["Content-Type"]))
            start = end
        }
        return fields.isEmpty ? nil : fields
    }

    private static func parameter(_ name: String, of header: String?) -> String? {
        header?.split(separator: ";").map { $0.trimmed.cut(at: "=") }.first { $0.head.lowercased() == name }?.tail?
            .substituting("\"", with: "")
    }
}
