import AttestCoding
import AttestSystem
import CNGHTTP2

/// nghttp2's state for one end of a connection. It turns frames into whole messages, and messages into frames.
final class HTTP2Session {
    /// A request or a reply.
    struct Message {
        let stream: Int32
        /// With the pseudo-headers, such as `:path`.
        var fields = Headers()
        var body = Bytes()
        fileprivate var size = 0
    }

    /// What the unfinished messages of one connection may come to.
    private static let bufferLimit = 2 << 20
    /// Compression lets a few bytes stand for many headers.
    private static let headerLimit = 16 << 10
    /// What RFC 9113 counts for each header field, beside its text.
    private static let fieldOverhead = 32

    private var session: OpaquePointer?
    private let bodyLimit: Int
    private var unfinished: [Int32: Message] = [:]
    private var finished: [Message] = []
    private var bufferedSize = 0
    private var unsentBodies: [Int32: ArraySlice<UInt8>] = [:]

    init(isServer: Bool, bodyLimit: Int) {
        self.bodyLimit = bodyLimit
        let callbacks = Self.makeCallbacks()
        defer { nghttp2_session_callbacks_del(callbacks) }
        let create = isServer ? nghttp2_session_server_new : nghttp2_session_client_new
        _ = create(&session, callbacks, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit { nghttp2_session_del(session) }

    /// False once a GOAWAY has gone either way, and no stream is left.
    var isAlive: Bool { nghttp2_session_want_read(session) != 0 }

    func isOpen(_ stream: Int32) -> Bool { nghttp2_session_get_stream_local_close(session, stream) >= 0 }

    /// The frames that are ready to be written.
    func output() -> Bytes {
        var output = Bytes()
        var pointer: UnsafePointer<UInt8>?
        while case let count = nghttp2_session_mem_send(session, &pointer), count > 0 {
            output += UnsafeBufferPointer(start: pointer, count: count)
        }
        return output
    }

    /// Returns the messages that these bytes complete.
    func receive(_ input: Bytes) throws -> [Message] {
        guard nghttp2_session_mem_recv(session, input, input.count) >= 0 else {
            throw NetError.malformed("the peer does not speak HTTP/2")
        }
        defer { finished = [] }
        return finished
    }

    func announce(_ settings: [(id: nghttp2_settings_id, value: UInt32)]) {
        let entries = settings.map { nghttp2_settings_entry(settings_id: Int32($0.id.rawValue), value: $0.value) }
        nghttp2_submit_settings(session, 0, entries, entries.count)
    }

    func respond(to stream: Int32, with reply: HTTPResponse) {
        guard isOpen(stream) else { return }
        unsentBodies[stream] = reply.body[...]
        Self.withFrames(fields: [(":status", String(reply.status))] + reply.headers.fields, reply.body) {
            _ = nghttp2_submit_response(session, stream, $0, $0.count, $1)
        }
    }

    /// Returns the request's stream.
    func send(_ request: HTTPRequest, to url: ServerURL) -> Int32 {
        let pseudo = [
            (":method", request.method), (":scheme", url.isSecure ? "https" : "http"), (":authority", url.authority),
            (":path", request.target),
        ]
        let stream = Self.withFrames(fields: pseudo + request.headers.fields, request.body) {
            nghttp2_submit_request(session, nil, $0, $0.count, $1, nil)
        }
        unsentBodies[stream] = request.body[...]
        return stream
    }

    /// The streams that have begun may finish.
    func goAway(saying farewell: Bytes) {
        let last = nghttp2_session_get_last_proc_stream_id(session)
        nghttp2_submit_goaway(session, 0, last, NGHTTP2_NO_ERROR.rawValue, farewell, farewell.count)
    }

    /// Returns nghttp2's code for a callback, which ends the connection once too much is buffered.
    private func extend(_ stream: Int32, by size: Int, _ change: (inout Message) -> Void) -> Int32 {
        guard var message = unfinished.removeValue(forKey: stream) else { return 0 }
        change(&message)
        message.size += size
        bufferedSize += size
        unfinished[stream] = message
        // The rest of a body that is too long is read and dropped. Some clients would not notice a reset.
        if message.body.count > bodyLimit { finish(stream) }
        let isOver = bufferedSize > Self.bufferLimit || message.size - message.body.count > Self.headerLimit
        return isOver ? NGHTTP2_ERR_CALLBACK_FAILURE.rawValue : 0
    }

    private func finish(_ stream: Int32) { finished += [take(stream)].compactMap { $0 } }

    private func take(_ stream: Int32) -> Message? {
        let message = unfinished.removeValue(forKey: stream)
        bufferedSize -= message?.size ?? 0
        return message
    }

    private static func from(_ pointer: UnsafeMutableRawPointer?) -> HTTP2Session? {
        pointer.map { Unmanaged<HTTP2Session>.fromOpaque($0).takeUnretainedValue() }
    }

    private static func makeCallbacks() -> OpaquePointer? {
        var callbacks: OpaquePointer?
        nghttp2_session_callbacks_new(&callbacks)
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks) { _, frame, owner in
            // Trailers belong to a message that has begun.
            if let frame = frame?.pointee, frame.headers.cat != NGHTTP2_HCAT_HEADERS {
                HTTP2Session.from(owner)?.unfinished[frame.hd.stream_id] = Message(stream: frame.hd.stream_id)
            }
            return 0
        }
        nghttp2_session_callbacks_set_on_header_callback(callbacks) {
            _, frame, name, nameCount, value, valueCount, _, owner in
            let size = nameCount + valueCount + HTTP2Session.fieldOverhead
            return HTTP2Session.from(owner)?.extend(frame?.pointee.hd.stream_id ?? 0, by: size) {
                $0.fields.add(
                    UnsafeBufferPointer(start: name, count: nameCount).text,
                    UnsafeBufferPointer(start: value, count: valueCount).text)
            } ?? 0
        }
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks) { _, _, stream, data, count, owner in
            HTTP2Session.from(owner)?.extend(stream, by: count) {
                $0.body += UnsafeBufferPointer(start: data, count: count)
            } ?? 0
        }
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks) { _, frame, owner in
            if let head = frame?.pointee.hd,
                [NGHTTP2_DATA, NGHTTP2_HEADERS].map(\.rawValue).contains(UInt32(head.type)),
                UInt32(head.flags) & NGHTTP2_FLAG_END_STREAM.rawValue != 0
            {
                HTTP2Session.from(owner)?.finish(head.stream_id)
            }
            return 0
        }
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks) { _, stream, _, owner in
            _ = HTTP2Session.from(owner)?.take(stream)
            HTTP2Session.from(owner)?.unsentBodies[stream] = nil
            return 0
        }
        return callbacks
    }

    /// Gives `submit` the header fields, and a source for the body. With no body, the HEADERS frame ends the stream.
    private static func withFrames<Result>(
        fields: [(name: String, value: String)], _ body: Bytes,
        _ submit: ([nghttp2_nv], UnsafePointer<nghttp2_data_provider>?) -> Result
    ) -> Result {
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
        // nghttp2 copies the fields, and lower-cases their names, so they need to live only for the call.
        var storage = fields.flatMap { $0.name.bytes + $0.value.bytes }
        return storage.withUnsafeMutableBufferPointer { storage in
            var cursor = storage.baseAddress
            let pairs = fields.map { name, value in
                defer { cursor = cursor?.advanced(by: name.utf8.count + value.utf8.count) }
                return nghttp2_nv(
                    name: cursor, value: cursor?.advanced(by: name.utf8.count), namelen: name.utf8.count,
                    valuelen: value.utf8.count, flags: 0)
            }
            return withUnsafePointer(to: provider) { submit(pairs, body.isEmpty ? nil : $0) }
        }
    }
}
