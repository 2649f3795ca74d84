import AttestCoding

extension HTTPRequest {
    /// A POSIX shell command that sends it, in one line of printable ASCII. Nil if curl would send something else.
    package func curlCommand(to url: ServerURL) -> String? {
        let isURL = target.hasPrefix("/") && target.utf8.allSatisfy { $0 > 32 && $0 < 127 && !$0.isOne(of: "#") }
        guard isURL, headers["Content-Length"] == nil else { return nil }
        var words = ["curl -i --http1.1 --max-time 10 --path-as-is --globoff"]
        words += method == "HEAD" ? ["--head"] : ["-X", Self.word(method)]
        words.append(Self.word((url.isSecure ? "https://" : "http://") + url.authority + target))
        // With its own Host left out, the command also works at another address.
        for (name, value) in headers.fields where (name.lowercased(), value) != ("host", url.authority) {
            words += ["-H", Self.word(value.isEmpty ? "\(name);" : "\(name): \(value)")]
        }
        guard !body.isEmpty || !["GET", "HEAD"].contains(method) else { return words.joined(separator: " ") }
        if headers["Content-Type"] == nil { words += ["-H", "Content-Type:"] }
        let whole =
            Self.isPlain(body)
            ? words + ["--data-raw", body.text.shellQuoted] : [Self.printing(body), "|"] + words + ["--data-binary @-"]
        return whole.joined(separator: " ")
    }

    private static func isPlain(_ bytes: Bytes) -> Bool {
        bytes.allSatisfy { $0 >= 32 && $0 < 127 } && bytes.find("##".bytes) == nil
    }

    private static func word(_ text: String) -> String {
        isPlain(text.bytes) ? text.shellQuoted : "\"$(\(printing(text.bytes)))\""
    }

    /// `#` is escaped too, since a CI runner takes `##[` for a command, and `-`, since printf would take an option.
    private static func printing(_ bytes: Bytes) -> String {
        let format = bytes.flatMap { byte in
            let isSafe = byte >= 32 && byte < 127 && !byte.isOne(of: "\\%'#-")
            return isSafe ? [byte] : [92, 48 + byte >> 6, 48 + byte >> 3 & 7, 48 + byte & 7]
        }
        return "printf '\(format.text)'"
    }
}
