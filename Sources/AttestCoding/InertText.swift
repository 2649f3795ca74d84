extension StringProtocol {
    /// One line that can do nothing to a terminal, an XML parser or a CI runner. Control and direction characters are
    /// escaped, and so is the start of a workflow command.
    package var inert: String {
        let line = escapingActiveCharacters {
            $0 == "\n" ? "\\n" : $0 == "\r" ? "\\r" : "\\u{\(String($0.value, radix: 16))}"
        }
        let indent = line.unicodeScalars.prefix(while: \.properties.isWhitespace)
        let rest = line.unicodeScalars.dropFirst(indent.count)
        // `::1` is an address, and no command.
        guard rest.starts(with: "::".unicodeScalars), rest.dropFirst(2).first?.properties.numericType == nil else {
            return line
        }
        return String(indent) + "\\u{3a}" + String(rest.dropFirst())
    }

    /// Runners also take `##[…]` and `##vso[…]` for commands, anywhere in a line.
    func escapingActiveCharacters(_ escape: (Unicode.Scalar) -> String) -> String {
        var output = ""
        for scalar in unicodeScalars {
            switch scalar.properties.generalCategory {
            case .control, .format, .lineSeparator, .paragraphSeparator, .unassigned: output += escape(scalar)
            case .openPunctuation
            where scalar == "[" && ["##", "##vso"].contains { output.utf8.reversed().starts(with: $0.utf8.reversed()) }:
                output += escape(scalar)
            default: output.unicodeScalars.append(scalar)
            }
        }
        return output
    }

    /// Like `inert`, but line ends stay.
    package var inertLines: String {
        utf8.split(separator: 10, omittingEmptySubsequences: false).map {
            $0.dropLast($0.last == 13 ? 1 : 0).text.inert
        }.joined(separator: "\n")
    }

    /// Without a terminal's codes for colours and the cursor, raw or as a JSON logger spells them.
    package var withoutEscapeCodes: String {
        String(self).replacing(#/(\e|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;?]*[A-Za-z]/#, with: "")
    }

    package func shortened(to limit: Int) -> String {
        let scalars = unicodeScalars.prefix(limit + 1)
        return scalars.count > limit ? String(String.UnicodeScalarView(scalars.dropLast())) + "…" : String(self)
    }

    package func padded(to width: Int) -> String {
        String(self) + String(repeating: " ", count: Swift.max(0, width - count))
    }

    /// One word of a POSIX shell command.
    package var shellQuoted: String {
        if !isEmpty, utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "-_./:=@,+") }) { return String(self) }
        return "'" + split(separator: "'", omittingEmptySubsequences: false).joined(separator: "'\\''") + "'"
    }
}

extension [String] {
    /// The first few, and how many more there are.
    package func listed(atMost limit: Int = 3) -> String {
        prefix(limit).joined(separator: ", ") + (count > limit ? " and \(count - limit) more" : "")
    }
}
