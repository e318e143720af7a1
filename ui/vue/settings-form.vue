<!-- `value` holds the fields that have been edited. It outlives the form, so closing that loses nothing. -->
<template>
  <form class="drawer" tabindex="-1" aria-label="Settings" @submit.prevent="$emit('apply', typed)" @keydown.esc="$emit('close')">
    <div class="drawer-fields">
      <fieldset v-for="group in groups" :key="group.name">
        <legend>{{ group.name }}</legend>
        <label v-for="field in group.fields" :key="field.name" :class="{ edited: typed[field.name] !== field.typed }">
          <span>{{ field.name }}</span>
          <select v-if="field.choices" :name="field.name" :value="typed[field.name]" :class="{ unset: !typed[field.name] }" @change="edit">
            <option value="">{{ field.placeholder }}</option>
            <option v-for="choice in field.choices" :key="choice" :value="choice">{{ choice }}</option>
          </select>
          <input v-else :name="field.name" :value="typed[field.name]" :placeholder="field.placeholder" autocomplete="off" @input="edit" />
          <small>{{ field.help }}</small>
        </label>
      </fieldset>
    </div>
    <p v-if="error" class="message failed" role="alert">
      <span>{{ error.text }}<samp v-if="error.line">{{ error.line }}</samp></span>
    </p>
    <div class="toolbar">
      <button type="submit" class="main">Apply</button>
      <button type="button" :disabled="!edited" @click="$emit('input', {})">Undo edits</button>
      <button type="button" @click="clear">Clear</button>
      <button type="button" class="last" @click="$emit('close')">Close</button>
    </div>
  </form>
</template>

<script>
module.exports = {
  props: ["groups", "value", "error"],
  computed: {
    fields() {
      return this.groups.flatMap((group) => group.fields);
    },
    typed() {
      return Object.fromEntries(this.fields.map(({ name, typed }) => [name, this.value[name] ?? typed]));
    },
    edited() {
      return this.fields.some(({ name, typed }) => this.typed[name] !== typed);
    },
  },
  mounted() {
    this.$el.focus();
  },
  methods: {
    edit({ target }) {
      this.$emit("input", { ...this.value, [target.name]: target.value });
    },
    clear() {
      this.$emit("input", Object.fromEntries(this.fields.map(({ name }) => [name, ""])));
    },
  },
};
</script>
