/// A place in a JSON5 file. Its accessors throw errors that name the file and the key.
package struct Document: Sendable {
    package let json: JSON
    package let file: String
    private let path: String

    package init(_ json: JSON, file: String, path: String = "") {
        (self.json, self.file, self.path) = (json, file, path)
    }

    package init(parsing bytes: Bytes, file: String) throws {
        do {
            self.init(try JSON(parsing: bytes.withoutByteOrderMark, json5: true), file: file)
        } catch {
            throw InputError("\(file): \(error)")
        }
    }

    package func error(_ message: Any) -> InputError {
        var error = InputError("\(file): \(path.isEmpty ? "" : path + ": ")\(message)")
        error.file = file
        return error
    }

    private func child(_ key: String, _ value: JSON) -> Document {
        Document(value, file: file, path: path.isEmpty ? key : "\(path).\(key)")
    }

    /// The same place, with another value.
    package func replacing(with value: JSON) -> Document { Document(value, file: file, path: path) }

    /// A member that is neither missing nor null.
    package subscript(key: String) -> Document? { json[key].flatMap { $0 == .null ? nil : child(key, $0) } }

    package func required(_ key: String) throws -> Document {
        guard let member = self[key] else { throw error("'\(key)' is missing") }
        return member
    }

    package func members() throws -> [(key: String, value: Document)] {
        guard let members = json.members else { throw error("expected an object, in { }") }
        var seen = Set<String>()
        if let repeated = members.first(where: { !seen.insert($0.key).inserted }) {
            throw error("'\(repeated.key)' is given twice")
        }
        return members.map { ($0.key, child($0.key, $0.value)) }
    }

    /// Refuses a key that any object here, at any depth, has twice.
    package func refuseRepeatedKeys() throws {
        let children = json.members != nil ? try members().map(\.value) : (try? items()) ?? []
        for child in children { try child.refuseRepeatedKeys() }
    }

    /// Refuses any other key, so that a misspelling is never ignored.
    package func allow(_ keys: [String]) throws {
        for (key, _) in try members() where !keys.contains(key) {
            throw error(InputError.unknown("key", key, among: keys))
        }
    }

    /// Refuses a file from a later release. One without a version is taken to be the first.
    package func requireVersion(_ supported: Int) throws {
        guard let version = try self["version"]?.int(in: 1...Int.max), version > supported else { return }
        throw error("this is format version \(version), and this attestcheck reads up to \(supported): upgrade it")
    }

    package func items() throws -> [Document] {
        guard let items = json.array else { throw error("expected a list, in [ ]") }
        return items.enumerated().map { Document($1, file: file, path: "\(path)[\($0)]") }
    }

    /// A list's items, or a lone value as the only one.
    package var oneOrMany: [Document] { (try? items()) ?? [self] }

    package func string() throws -> String {
        guard let text = json.string else { throw error("expected text, in quotes") }
        return text
    }

    package func bool() throws -> Bool {
        guard case .bool(let value) = json else { throw error("expected true or false") }
        return value
    }

    package func int(in range: ClosedRange<Int>) throws -> Int {
        var whole = json.int
        // `6e4` and `30.0` are whole numbers too.
        if whole == nil, case .number(let text) = json { whole = Double(text).flatMap { Int(exactly: $0) } }
        guard let value = whole, range.contains(value) else {
            throw error(
                "expected a whole number from \(range.lowerBound)\(range.upperBound == .max ? " up" : " to \(range.upperBound)")"
            )
        }
        return value
    }

    package func number(in range: ClosedRange<Double>) throws -> Double {
        guard case .number(let text) = json, let value = Double(text), range.contains(value) else {
            throw error("expected a number from \(range.lowerBound) to \(range.upperBound)")
        }
        return value
    }

    package func base64() throws -> Bytes {
        guard let bytes = Bytes(base64: try string()) else { throw error("expected base64") }
        return bytes
    }

    package func choice<Choice: RawRepresentable<String> & CaseIterable>(_ what: String) throws -> Choice {
        try reading { try Choice(what, named: string()) }
    }

    /// Adds this place to any error that does not name the file yet.
    package func reading<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let failure {
            throw (failure as? InputError)?.file == file ? failure : error(failure)
        }
    }
}

extension RawRepresentable<String> where Self: CaseIterable {
    /// The case of that name, or an error that suggests one.
    package init(_ what: String, named name: String) throws {
        guard let value = Self(rawValue: name) else {
            throw InputError.unknown(what, name, among: Self.allCases.map(\.rawValue))
        }
        self = value
    }
}
