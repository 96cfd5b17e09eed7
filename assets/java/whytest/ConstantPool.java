package whytest;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** What a class file names, read from its constant pool. */
final class ConstantPool {
    private static final int TEXT = 1;
    /** The bytes that follow each tag, by its number. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    /** Internal names of classes, also from descriptors and strings. Some other words are among them. */
    final Set<String> names = new HashSet<>();

    ConstantPool(byte[] classFile) throws IOException {
        DataInputStream input = new DataInputStream(new ByteArrayInputStream(classFile));
        input.skipNBytes(8);
        for (int left = input.readUnsignedShort() - 1; left > 0; left--) {
            int tag = input.readUnsignedByte();
            if (tag == TEXT) {
                add(input.readUTF());
            } else {
                input.skipNBytes(SIZES[tag]);
                left -= SIZES[tag] / 8;
            }
        }
    }

    /** Whether the compiler may have copied one of its fields into other classes. */
    boolean hasConstants() {
        return names.contains("ConstantValue");
    }

    private void add(String text) {
        if (text.indexOf(';') < 0) {
            names.add(text.replace('.', '/'));
            return;
        }
        int start = -1;
        for (int at = 0; at < text.length(); at++) {
            char letter = text.charAt(at);
            if (start < 0 && letter == 'L') {
                start = at + 1;
            } else if (letter == ';' || letter == '<' || letter == ':') {
                if (start >= 0) {
                    names.add(text.substring(start, at));
                }
                start = -1;
            }
        }
    }
}
