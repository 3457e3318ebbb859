;; Defines an eval function whose code reads `text` and then end-of-file, and gives its name.
(fn [text]
  (let [in (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. text))]
    (subs (str (intern (create-ns 'calva-bd.input) 'evaluate (fn [form] (binding [*in* in] (eval form))))) 2)))
