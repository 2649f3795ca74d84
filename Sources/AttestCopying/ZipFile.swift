import AttestCoding
import AttestPlatform
import AttestSystem
import CZip

/// A zip file, through minizip.
final class ZipFile {
    struct Entry {
        let name: String
        fileprivate let info: unz_file_info64

        var size: Int { Int(clamping: info.uncompressed_size) }
    }

    private let path: String
    private let zip: unzFile

    /// Fails unless the file is an archive.
    init?(_ path: String) {
        guard let zip = unzOpen64(path) else { return nil }
        self.path = path
        self.zip = zip
    }

    deinit { unzClose(zip) }

    func forEachEntry(_ body: (Entry) throws -> Void) rethrows {
        var name = [CChar](repeating: 0, count: 65537)
        var info = unz_file_info64()
        var status = unzGoToFirstFile(zip)
        while status == UNZ_OK, unzGetCurrentFileInfo64(zip, &info, &name, 65536, nil, 0, nil, 0) == UNZ_OK {
            try body(Entry(name: name.prefix(Int(info.size_filename)).map(UInt8.init(bitPattern:)).text, info: info))
            status = unzGoToNextFile(zip)
        }
    }

    /// For the entry of this turn of `forEachEntry`. Nil if it is damaged or encrypted.
    func content(of entry: Entry) -> Bytes? {
        guard unzOpenCurrentFile(zip) == UNZ_OK else { return nil }
        var content = Bytes(repeating: 0, count: entry.size)
        let count = unzReadCurrentFile(zip, &content, UInt32(entry.size))
        return unzCloseCurrentFile(zip) == UNZ_OK && count == entry.size ? content : nil
    }

    /// Writes the file anew. Each entry keeps its method, since a jar in a jar must stay uncompressed.
    func rewrite(replacing contents: [String: Bytes]) throws {
        let draft = path + ".attestcheck-draft"
        var original = stat()
        stat(path, &original)
        guard let output = zipOpen64(draft, APPEND_STATUS_CREATE) else { throw InputError(lastSystemError()) }
        var failures = 0
        forEachEntry { if !write($0, as: contents[$0.name], to: output) { failures += 1 } }
        guard zipClose(output, nil) == ZIP_OK, failures == 0, chmod(draft, original.st_mode) == 0,
            rename(draft, path) == 0
        else { throw InputError("the archive is damaged, or the disk is full") }
    }

    /// With no new content, the entry's bytes are copied as they are packed.
    private func write(_ entry: Entry, as content: Bytes?, to output: zipFile) -> Bool {
        let info = entry.info
        var head = zip_fileinfo()
        (head.dosDate, head.internal_fa, head.external_fa) = (info.dosDate, info.internal_fa, info.external_fa)
        guard
            zipOpenNewFileInZip2(
                output, entry.name, &head, nil, 0, nil, 0, nil, Int32(info.compression_method), Z_DEFAULT_COMPRESSION,
                content == nil ? 1 : 0) == ZIP_OK
        else { return false }
        if let content {
            return zipWriteInFileInZip(output, content, UInt32(content.count)) == ZIP_OK
                && zipCloseFileInZip(output) == ZIP_OK
        }
        guard unzOpenCurrentFile2(zip, nil, nil, 1) == UNZ_OK else { return false }
        defer { unzCloseCurrentFile(zip) }
        var block = Bytes(repeating: 0, count: 16384)
        while case let count = unzReadCurrentFile(zip, &block, 16384), count != 0 {
            guard count > 0, zipWriteInFileInZip(output, block, UInt32(count)) == ZIP_OK else { return false }
        }
        return zipCloseFileInZipRaw64(output, info.uncompressed_size, info.crc) == ZIP_OK
    }
}
