import AttestCoding
import AttestSystem
import CNGHTTP2

/// The server's side of cleartext HTTP/2 with prior knowledge, which is how APNs clients reach a local sink.
package final class HTTP2Session {
    private static let preface = "PRI * HT".bytes

    private var session: OpaquePointer?
    private var requests: [Int32: HTTPRequest] = [:]
    private var unsentBodies: [Int32: ArraySlice<UInt8>] = [:]
    private let bodyLimit: Int
    private let handler: (HTTPRequest) -> HTTPResponse

    /// Serves HTTP/2 or HTTP/1.1, whichever the peer speaks.
    package static func serveEither(
        _ connection: Connection, bodyLimit: Int, _ handler: @escaping (HTTPRequest) -> HTTPResponse
    ) {
        guard let start = try? connection.reader.peek(preface.count, until: .never) else { return }
        guard start.elementsEqual(preface) else { return connection.serveHTTP(bodyLimit: bodyLimit, handler) }
        try? HTTP2Session(bodyLimit: bodyLimit, handler: handler).run(connection)
    }

    private init(bodyLimit: Int, handler: @escaping (HTTPRequest) -> HTTPResponse) {
        (self.bodyLimit, self.handler) = (bodyLimit, handler)
        var callbacks: OpaquePointer?
        nghttp2_session_callbacks_new(&callbacks)
        defer { nghttp2_session_callbacks_del(callbacks) }
        nghttp2_session_callbacks_set_on_header_callback(callbacks) {
            _, frame, name, nameCount, value, valueCount, _, owner in
            guard let stream = frame?.pointee.hd.stream_id else { return 0 }
            let field = (
                UnsafeBufferPointer(start: name, count: nameCount).text,
                UnsafeBufferPointer(start: value, count: valueCount).text
            )
            HTTP2Session.from(owner)?.add(field, to: stream)
            return 0
        }
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks) { _, _, stream, data, count, owner in
            guard let this = HTTP2Session.from(owner), this.requests[stream]?.body.count ?? 0 <= this.bodyLimit else {
                return 0
            }
            this.requests[stream]?.body += UnsafeBufferPointer(start: data, count: count)
            return 0
        }
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks) { _, frame, owner in
            // DATA is type 0 and HEADERS type 1; on both, flag 1 ends the stream.
            if let head = frame?.pointee.hd, head.type <= 1, head.flags & 1 != 0 {
                HTTP2Session.from(owner)?.answer(head.stream_id)
            }
            return 0
        }
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks) { _, stream, _, owner in
            HTTP2Session.from(owner)?.requests[stream] = nil
            HTTP2Session.from(owner)?.unsentBodies[stream] = nil
            return 0
        }
        nghttp2_session_server_new(&session, callbacks, Unmanaged.passUnretained(self).toOpaque())
        var setting = nghttp2_settings_entry(
            settings_id: Int32(NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS.rawValue), value: 1000)
        nghttp2_submit_settings(session, 0, &setting, 1)
    }

    deinit { nghttp2_session_del(session) }

    private static func from(_ pointer: UnsafeMutableRawPointer?) -> HTTP2Session? {
        pointer.map { Unmanaged<HTTP2Session>.fromOpaque($0).takeUnretainedValue() }
    }

    private func run(_ connection: Connection) throws {
        while true {
            var (output, pointer) = (Bytes(), UnsafePointer<UInt8>?.none)
            while case let count = nghttp2_session_mem_send(session, &pointer), count > 0 {
                output += UnsafeBufferPointer(start: pointer, count: count)
            }
            try connection.write(output, until: Deadline(in: 30))
            guard nghttp2_session_want_read(session) != 0 else { return }
            let input = try connection.reader.some(until: .never)
            guard nghttp2_session_mem_recv(session, input, input.count) >= 0 else { return }
        }
    }

    private func add(_ field: (name: String, value: String), to stream: Int32) {
        var request = requests.removeValue(forKey: stream) ?? HTTPRequest("", "")
        switch field.name {
        case ":method": request.method = field.value
        case ":path": request.target = field.value
        default: if request.headers.fields.count < 100 { request.headers.add(field.name, field.value) }
        }
        requests[stream] = request
    }

    private func answer(_ stream: Int32) {
        guard let request = requests.removeValue(forKey: stream) else { return }
        let reply = handler(request)
        unsentBodies[stream] = reply.body[...]
        var provider = nghttp2_data_provider()
        provider.read_callback = { _, stream, buffer, room, flags, _, owner in
            guard let this = HTTP2Session.from(owner), let body = this.unsentBodies[stream] else {
                return Int(NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE.rawValue)
            }
            let count = UnsafeMutableBufferPointer(start: buffer, count: room).update(from: body).index
            this.unsentBodies[stream] = body.dropFirst(count)
            if count == body.count { flags?.pointee |= NGHTTP2_DATA_FLAG_EOF.rawValue }
            return count
        }
        // nghttp2 copies the fields, so they need to live only for the call.
        let fields = [(":status", String(reply.status))] + reply.headers.fields.map { ($0.name.lowercased(), $0.value) }
        var storage = fields.flatMap { $0.0.bytes + $0.1.bytes }
        storage.withUnsafeMutableBufferPointer { storage in
            var cursor = storage.baseAddress
            let pairs = fields.map { name, value in
                let (nameCount, valueCount) = (name.utf8.count, value.utf8.count)
                defer { cursor = cursor?.advanced(by: nameCount + valueCount) }
                return nghttp2_nv(
                    name: cursor, value: cursor?.advanced(by: nameCount), namelen: nameCount, valuelen: valueCount,
                    flags: 0)
            }
            nghttp2_submit_response(session, stream, pairs, pairs.count, &provider)
        }
    }
}
