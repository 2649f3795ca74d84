extension StringProtocol {
    /// One line that can do nothing to a terminal or an XML parser: control and direction characters are escaped.
    package var inert: String {
        var output = ""
        for scalar in unicodeScalars {
            switch scalar.properties.generalCategory {
            case .control, .format, .lineSeparator, .paragraphSeparator, .unassigned:
                output += scalar == "\n" ? "\\n" : scalar == "\r" ? "\\r" : "\\u{\(String(scalar.value, radix: 16))}"
            default:
                output.unicodeScalars.append(scalar)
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
