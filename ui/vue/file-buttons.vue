<template>
  <span class="joined">
    <button :disabled="saving || !ready" @click="save">{{ saving ? "Packing…" : "Download" }}</button>
    <button :disabled="!!uploading || !ready" @click="$refs.file.click()">{{ uploading ? "Opening…" : "Upload" }}</button>
    <input ref="file" type="file" accept=".zip,.json,.txt,.npy,.csv" hidden @change="pick" />
  </span>
</template>

<script>
const LARGEST_UPLOAD_MB = 11; // in base64 it must fit one 16 MB message

module.exports = {
  props: ["name", "send", "ready"],
  inject: ["remember"],
  data: () => ({ saving: false, uploading: null }),
  created() {
    this.remember(this, this.name, ["saving", "uploading"]);
    // What a reload has cut short goes on, or says that it cannot.
    if (this.saving) this.save();
    if (this.uploading) this.$emit("failed", `The page was reloaded while ${this.uploading} was on its way. If that is not open, upload it again.`);
    this.uploading = null;
  },
  methods: {
    async save() {
      this.saving = true;
      const reply = await this.send("download");
      this.saving = false;
      if (!reply) return;
      const bytes = Uint8Array.from(atob(reply.file.content), (letter) => letter.charCodeAt(0));
      const link = Object.assign(document.createElement("a"), { download: reply.file.name });
      link.href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
    pick({ target }) {
      const [file] = target.files;
      target.value = ""; // so that the same file can be picked again
      if (!file) return;
      if (file.size > LARGEST_UPLOAD_MB * 2 ** 20) {
        return this.$emit("failed", `${file.name} is over ${LARGEST_UPLOAD_MB} MB. Upload its policy.json, or open it with smartcab serve.`);
      }
      const reader = new FileReader();
      reader.onerror = () => this.$emit("failed", `${file.name} cannot be read.`);
      reader.onload = async () => {
        this.uploading = file.name;
        await this.send("upload", { name: file.name, content: reader.result.split(",")[1] || "" });
        this.uploading = null;
      };
      reader.readAsDataURL(file);
    },
  },
};
</script>
